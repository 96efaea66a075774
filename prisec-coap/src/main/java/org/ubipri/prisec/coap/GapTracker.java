package org.ubipri.prisec.coap;

import java.util.OptionalLong;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.spi.transport.TransportListener;

/** Follows what the gateway says of one filter's queue, and reports each loss once. */
final class GapTracker {
    private final String filter;
    private final TransportListener inbox;
    private QueueState known = QueueState.NONE;

    GapTracker(String filter, TransportListener inbox) {
        this.filter = filter;
        this.inbox = inbox;
    }

    QueueState known() {
        return known;
    }

    void update(QueueState now) {
        if (known.id() != QueueState.NONE.id() && known.id() != now.id()) {
            known = now;
            inbox.missed(filter, OptionalLong.empty());
            return;
        }
        if (now.dropped() > known.dropped()) {
            inbox.missed(filter, OptionalLong.of(now.dropped() - known.dropped()));
        }
        if (now.breaks() > known.breaks()) {
            inbox.missed(filter, OptionalLong.empty());
        }
        // Datagrams overtake each other, so these may be older totals.
        known = new QueueState(
                now.id(), Math.max(now.dropped(), known.dropped()), Math.max(now.breaks(), known.breaks()));
    }

    /** A notification was acknowledged, and has no topic to be rejected under. */
    void malformed() {
        inbox.missed(filter, OptionalLong.of(1));
    }
}
