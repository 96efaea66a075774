package org.ubipri.prisec.mqtt.internal;

import java.util.logging.Logger;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.internal.Inbox;

/**
 * Keeps a will at the broker that its readers can open. Only a CONNECT can change a will, so it has a connection of its
 * own, and the old one says goodbye once the new one is there.
 */
final class WillKeeper {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    private final Endpoint endpoint;
    private final String prefix;
    private final Will will;
    private final Inbox inbox;
    private final Line line;
    private volatile BrokerSession session = BrokerSession.clean();
    private volatile boolean sealed;

    /** {@code left} hears each time that the broker has been given the will. */
    WillKeeper(Endpoint endpoint, String prefix, Will will, Inbox inbox, Runnable left) {
        this.line = new Line(this::dial, connection -> left.run());
        this.endpoint = endpoint;
        this.prefix = prefix;
        this.will = will;
        this.inbox = inbox;
    }

    void open() {
        line.open();
    }

    void close() {
        line.close();
    }

    /** A lost connection is taken over, so that its will fires now and not when the broker misses it. */
    private Connection dial() {
        Will sealedWill = new Will(prefix + will.topic(), seal());
        if (line.current() != null) {
            session = BrokerSession.clean();
        }
        return Connection.openSession(endpoint, session, sealedWill, arrival -> {});
    }

    private byte[] seal() {
        try {
            byte[] envelope = inbox.sealWill(will.topic(), will.payload(), line::replace);
            sealed = true;
            return envelope;
        } catch (PrisecException e) {
            if (sealed && Line.isRefusal(e)) {
                sealed = false;
                LOG.warning("the will cannot be sealed again until this is mended: " + e.getMessage());
            }
            throw e;
        }
    }
}
