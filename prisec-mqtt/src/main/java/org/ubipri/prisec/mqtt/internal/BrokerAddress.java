package org.ubipri.prisec.mqtt.internal;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.internal.Text;

/** Where a broker listens, and how to speak to it. An IPv6 host keeps its brackets. */
public record BrokerAddress(String host, int port, boolean tls, Tls security, boolean mqtt5) {
    // Not java.net.URI, which has no host for names such as Docker Compose's my_broker.
    private static final Pattern URL = Pattern.compile(
            "mqtt(s?)://([\\w.-]+|\\[[0-9a-f:.]+(?:%[\\w.-]+)?\\])(?::(\\d{1,5}))?/?", Pattern.CASE_INSENSITIVE);

    public BrokerAddress(String host, int port, boolean tls) {
        this(host, port, tls, Tls.PLATFORM, false);
    }

    public static BrokerAddress parse(String url) {
        if (url.contains("@")) {
            throw new InvalidInputException("the broker's URL holds a login; give the user and password apart from it");
        }
        Matcher parts = URL.matcher(url.trim());
        if (!parts.matches()) {
            throw new InvalidInputException(
                    Text.quote(url) + " is not a broker's URL; write mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS");
        }
        boolean tls = !parts.group(1).isEmpty();
        int usualPort = tls ? 8883 : 1883;
        int port = parts.group(3) == null ? usualPort : Integer.parseInt(parts.group(3));
        if (port < 1 || port > 65_535) {
            throw new InvalidInputException(Text.quote(url) + " has no such port; use one from 1 to 65535");
        }
        return new BrokerAddress(parts.group(2), port, tls);
    }

    /** Whoever names a CA or a client certificate expects TLS, so a clear connection is refused. */
    public BrokerAddress secured(Tls newSecurity) {
        if (!tls && !newSecurity.isPlatform()) {
            throw new InvalidInputException((newSecurity.identity() == null ? "a CA" : "a client certificate")
                    + " is given, but " + this + " is not TLS; write mqtts:// for it");
        }
        return new BrokerAddress(host, port, tls, newSecurity, mqtt5);
    }

    public BrokerAddress speaking(boolean version5) {
        return new BrokerAddress(host, port, tls, security, version5);
    }

    /** Reads a version as it was typed. */
    public static boolean isMqtt5(String version) {
        if (!version.trim().matches("(?i)v?(3\\.1\\.1|311|5|5\\.0)")) {
            throw new InvalidInputException("expected 3.1.1 or 5");
        }
        return version.contains("5");
    }

    public String version() {
        return mqtt5 ? "MQTT 5" : "MQTT 3.1.1";
    }

    /** Connects {@code socket}, and returns what to speak MQTT on: itself, or TLS over it. Its reads time out. */
    Socket connect(Socket socket, int timeoutMillis) throws IOException {
        socket.setTcpNoDelay(true);
        socket.connect(new InetSocketAddress(host, port), timeoutMillis);
        socket.setSoTimeout(timeoutMillis);
        if (!tls) {
            return socket;
        }
        String name = host.replace("[", "").replace("]", "");
        SSLSocket secure = (SSLSocket) security.sockets().createSocket(socket, name, port, true);
        boolean handshakeChecksName = checkNameInHandshake(secure);
        secure.setSoTimeout(timeoutMillis);
        secure.startHandshake();
        if (!handshakeChecksName
                && !HttpsURLConnection.getDefaultHostnameVerifier().verify(name, secure.getSession())) {
            throw new SSLPeerUnverifiedException("the certificate is for another name");
        }
        return secure;
    }

    /** Android has this setting only from version 7. */
    private static boolean checkNameInHandshake(SSLSocket socket) {
        SSLParameters parameters = socket.getSSLParameters();
        try {
            SSLParameters.class
                    .getMethod("setEndpointIdentificationAlgorithm", String.class)
                    .invoke(parameters, "HTTPS");
        } catch (ReflectiveOperationException e) {
            return false;
        }
        socket.setSSLParameters(parameters);
        return true;
    }

    @Override
    public String toString() {
        return (tls ? "mqtts://" : "mqtt://") + host + ":" + port;
    }
}
