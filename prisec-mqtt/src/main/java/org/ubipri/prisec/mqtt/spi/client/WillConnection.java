package org.ubipri.prisec.mqtt.spi.client;

import java.util.logging.Logger;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.TakeoverDetector;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.mqtt.spi.options.Will;

/**
 * Keeps a will at the broker that its readers can open. Only a CONNECT can change a will, so it has a connection of its
 * own, and the old one disconnects once the new one is there.
 */
final class WillConnection {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private final GatewayLink link;
    private final ReconnectingConnection linkConnection;
    private final Will will;
    private final ReconnectingConnection reconnecting;
    private volatile BrokerSession session;
    private volatile boolean sealed;

    WillConnection(GatewayLink link, ReconnectingConnection linkConnection, Will will) {
        this.reconnecting = new ReconnectingConnection(this::connect, connection -> link.watcher.willRegistered());
        this.link = link;
        this.linkConnection = linkConnection;
        this.will = will;
        this.session = link.endpoint.options().other();
    }

    void open() {
        reconnecting.open();
    }

    void close() {
        reconnecting.close();
    }

    /** A lost connection is taken over, so that its will fires now and not when the broker misses it. */
    private Connection connect() {
        Will sealedWill = new Will(link.prefix + will.topic(), seal());
        link.checkCarries(will.topic());
        if (reconnecting.current() != null) {
            session = link.endpoint.options().other();
        }
        Connection earlier = link.isEmbedded() ? null : linkConnection.current();
        try {
            return TakeoverDetector.checkCoexists(
                    earlier, Connection.openSession(link.endpoint, session, sealedWill, arrival -> {}), link.endpoint);
        } catch (PrisecException e) {
            throw link.explainWillFailure(e);
        }
    }

    private byte[] seal() {
        try {
            byte[] envelope = link.inbox().sealWill(will.topic(), will.payload(), reconnecting::replace);
            sealed = true;
            return envelope;
        } catch (PrisecException e) {
            if (sealed && ConnectFailures.isPermanent(e)) {
                sealed = false;
                LOG.warning("the will cannot be sealed again until this is fixed: " + e.getMessage());
            }
            throw e;
        }
    }
}
