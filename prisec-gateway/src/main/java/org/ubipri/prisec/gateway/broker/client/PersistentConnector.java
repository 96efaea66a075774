package org.ubipri.prisec.gateway.broker.client;

import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/**
 * Connects with persistent sessions that expire if the gateway never returns. The embedded broker ends them by itself.
 * An outside one can be asked to only in MQTT 5, so that is tried whatever the gateway's other connections speak.
 */
final class PersistentConnector implements Connector {
    private static final Logger LOG = LoggerFactory.getLogger(PersistentConnector.class);
    private static final Duration EXPIRY = Duration.ofHours(24);

    private final Supplier<Endpoint> endpoint;
    private final boolean outside;
    private final boolean echoes;
    private volatile boolean lacksMqtt5;

    private PersistentConnector(Supplier<Endpoint> endpoint, boolean outside, boolean echoes) {
        this.echoes = echoes;
        this.endpoint = endpoint;
        this.outside = outside;
    }

    static Connector ofEmbedded(Supplier<Endpoint> endpoint) {
        return new PersistentConnector(endpoint, false, false);
    }

    static Connector ofOutside(Endpoint endpoint, boolean echoes) {
        return new PersistentConnector(() -> endpoint, true, echoes);
    }

    @Override
    public Connection connect(String session, Connection.Receiver unbounded) {
        Connection.Receiver receiver = new BudgetedReceiver(unbounded);
        Endpoint usual = endpoint.get();
        BrokerSession kept = new BrokerSession(clientIdOf(session), true, EXPIRY);
        if (!outside || usual.address().mqtt5()) {
            return Connection.openSession(usual, kept, null, receiver);
        }
        Endpoint newer = usual.speaking(true);
        for (int tries = 0; !lacksMqtt5; tries++) {
            try {
                return Connection.openSession(newer, kept, null, receiver);
            } catch (PrisecException e) {
                if (!ConnectFailures.mayBeOfVersion(e)) {
                    throw e;
                } else if (tries == 0) {
                    // A broker that is away or just starting fails alike, and must not lose its session for that.
                    Connection.open(usual, arrival -> {}).close();
                } else {
                    lacksMqtt5 = true;
                    LOG.warn(
                            "The broker has no MQTT 5, so it keeps nothing for CoAP observers while the gateway is away");
                }
            }
        }
        return connectClean(session, receiver);
    }

    @Override
    public void endSession(String session) {
        try {
            if (!lacksMqtt5) {
                connectClean(session, arrival -> {}).close();
            }
        } catch (PrisecException e) {
            LOG.debug("The session {} is left to expire", session, e);
        }
    }

    @Override
    public boolean mayDrop() {
        return outside;
    }

    @Override
    public boolean echoes() {
        return echoes;
    }

    /** The stored name stays the same when the operator changes the client id. */
    private String clientIdOf(String session) {
        String chosen = endpoint.get().options().clientId();
        return chosen == null ? session : chosen + "-" + session.substring(session.indexOf('-') + 1);
    }

    private Connection connectClean(String session, Connection.Receiver receiver) {
        return Connection.openSession(
                endpoint.get(), new BrokerSession(clientIdOf(session), false, null), null, receiver);
    }
}
