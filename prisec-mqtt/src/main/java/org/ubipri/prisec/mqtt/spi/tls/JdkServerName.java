package org.ubipri.prisec.mqtt.spi.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Collections;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.StandardConstants;
import org.ubipri.prisec.spi.JdkOnly;

/** A host's name for SNI. Left to itself, the JDK sends none that lacks a dot or has an underscore. */
@JdkOnly
public final class JdkServerName extends SNIServerName {
    private JdkServerName(String name) {
        super(StandardConstants.SNI_HOST_NAME, name.getBytes(US_ASCII));
    }

    public static void announce(SSLSocket socket, String name) {
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setServerNames(Collections.singletonList(new JdkServerName(name)));
        socket.setSSLParameters(parameters);
    }
}
