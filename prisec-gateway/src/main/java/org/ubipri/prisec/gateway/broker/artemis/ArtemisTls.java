package org.ubipri.prisec.gateway.broker.artemis;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.activemq.artemis.spi.core.remoting.ssl.SSLContextConfig;
import org.apache.activemq.artemis.spi.core.remoting.ssl.SSLContextFactory;

/** Hands Artemis a ready TLS context, where it would want a key store on disk. It finds this class as a service. */
public final class ArtemisTls implements SSLContextFactory {
    private static final String CONTEXT = "prisecContext";

    static void secure(Map<String, Object> acceptor, SSLContext context) {
        acceptor.put("sslEnabled", true);
        acceptor.put("sslContext", CONTEXT);
        acceptor.put(CONTEXT, context);
    }

    @Override
    public SSLContext getSSLContext(SSLContextConfig unused, Map<String, Object> acceptor) {
        return (SSLContext) requireNonNull(acceptor.get(CONTEXT));
    }

    /** Above Artemis's own. */
    @Override
    public int getPriority() {
        return 100;
    }
}
