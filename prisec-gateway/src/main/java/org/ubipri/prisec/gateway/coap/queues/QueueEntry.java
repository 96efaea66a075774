package org.ubipri.prisec.gateway.coap.queues;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;

/**
 * A message's place in a queue. Its outcome is marked without blocking, and the queue acts on that when it is next
 * read.
 */
public final class QueueEntry {
    final long number;
    final QueueSpace.Content content;
    volatile boolean inFlight;
    volatile @Nullable Traffic outcome;

    QueueEntry(long number, QueueSpace.Content content) {
        this.number = number;
        this.content = content;
    }

    int length() {
        return content.length();
    }

    public void settle(Traffic end) {
        outcome = end;
    }

    public void putBack() {
        inFlight = false;
    }
}
