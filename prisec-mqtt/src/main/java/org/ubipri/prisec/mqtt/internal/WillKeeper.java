package org.ubipri.prisec.mqtt.internal;

import java.util.logging.Logger;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.spi.connection.BrokerSession;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.TakeoverDetector;
import org.ubipri.prisec.mqtt.spi.connection.Will;

/**
 * Keeps a will at the broker that its readers can open. Only a CONNECT can change a will, so it has a connection of its
 * own, and the old one says goodbye once the new one is there.
 */
final class WillKeeper {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private final GatewayLink link;
    private final ReconnectingConnection linkLine;
    private final Will will;
    private final ReconnectingConnection line;
    private volatile BrokerSession session;
    private volatile boolean sealed;

    WillKeeper(GatewayLink link, ReconnectingConnection linkLine, Will will) {
        this.line = new ReconnectingConnection(this::dial, connection -> link.watcher.willLeft());
        this.link = link;
        this.linkLine = linkLine;
        this.will = will;
        this.session = link.endpoint.options().other();
    }

    void open() {
        line.open();
    }

    void close() {
        line.close();
    }

    /** A lost connection is taken over, so that its will fires now and not when the broker misses it. */
    private Connection dial() {
        Will sealedWill = new Will(link.prefix + will.topic(), seal());
        link.checkCarries(will.topic());
        if (line.current() != null) {
            session = link.endpoint.options().other();
        }
        Connection earlier = link.isEmbedded() ? null : linkLine.current();
        try {
            return TakeoverDetector.beside(
                    earlier, Connection.openSession(link.endpoint, session, sealedWill, arrival -> {}), link.endpoint);
        } catch (PrisecException e) {
            throw link.blameWill(e);
        }
    }

    private byte[] seal() {
        try {
            byte[] envelope = link.inbox().sealWill(will.topic(), will.payload(), line::replace);
            sealed = true;
            return envelope;
        } catch (PrisecException e) {
            if (sealed && ReconnectingConnection.isRefusal(e)) {
                sealed = false;
                LOG.warning("the will cannot be sealed again until this is mended: " + e.getMessage());
            }
            throw e;
        }
    }
}
