package org.ubipri.prisec.gateway.storage.engine;

import java.net.InetAddress;
import java.net.UnknownHostException;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSession;
import org.postgresql.ssl.PGjdbcHostnameVerifier;
import org.ubipri.prisec.spi.text.Host;

/** The driver's check, which compares text, on the host as a certificate spells it. Public, since the driver makes it. */
public final class PostgresHostCheck implements HostnameVerifier {
    @Override
    public boolean verify(String host, SSLSession session) {
        try {
            String spelt = host.startsWith("[")
                    ? InetAddress.getByName(Host.withoutZone(host)).getHostAddress()
                    : Host.bare(host);
            return PGjdbcHostnameVerifier.INSTANCE.verify(spelt, session);
        } catch (UnknownHostException notAnAddress) {
            return false;
        }
    }
}
