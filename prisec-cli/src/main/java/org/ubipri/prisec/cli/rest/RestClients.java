package org.ubipri.prisec.cli.rest;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.net.ProxySelector;
import java.net.URI;
import java.time.Duration;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.mqtt.spi.tls.JdkServerName;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.spi.text.Host;

/** Makes an HTTP client that reaches any host that curl does, and sends each request once. */
final class RestClients {
    private static final int MOST_CONNECTIONS = 64;

    private RestClients() {}

    static CloseableHttpClient of(RestUrl url, Tls tls, Duration connectTimeout) {
        // Below a warning it logs every byte, with tokens and credentials.
        if (LoggerFactory.getLogger("org.apache.hc") instanceof Logger logger) {
            logger.setLevel(Level.WARN);
        }
        Timeout timeout = Timeout.of(connectTimeout);
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setTlsSocketStrategy(
                                new NamingTls(tls, url.host().getHostName().replaceFirst("\\.$", "")))
                        .setDefaultTlsConfig(
                                TlsConfig.custom().setHandshakeTimeout(timeout).build())
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(timeout)
                                .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                                .build())
                        .setMaxConnPerRoute(MOST_CONNECTIONS)
                        .setMaxConnTotal(MOST_CONNECTIONS)
                        .build())
                // Java's proxy settings take only the hosts that its URI does.
                .setRoutePlanner(
                        URI.create(url.host().toURI()).getHost() == null
                                ? new DefaultRoutePlanner(null)
                                : new SystemDefaultRoutePlanner(ProxySelector.getDefault()))
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .disableContentCompression()
                .build();
    }

    /** Java's TLS neither sends nor accepts a name with an underscore, so it is sent as bytes and checked here. */
    private static final class NamingTls extends DefaultClientTlsStrategy {
        private final String name;

        NamingTls(Tls tls, String name) {
            super(tls.context(), HostnameVerificationPolicy.CLIENT, verifierOf(name));
            this.name = name;
        }

        private static HostnameVerifier verifierOf(String name) {
            return (asked, session) -> new DefaultHostnameVerifier().verify(name, session);
        }

        @Override
        protected void initializeSocket(SSLSocket socket) {
            if (!Host.isAddress(name)) {
                JdkServerName.announce(socket, name);
            }
        }
    }
}
