package org.ubipri.prisec.gateway.coap;

import java.util.IdentityHashMap;
import org.ubipri.prisec.coap.internal.Notification;

/** What all observers' queues hold. A large envelope that waits in many is in memory once, and counts once. */
final class QueueMemory {
    /** An estimate of the objects around a message, which makes the bounds on bytes bound the count too. */
    private static final int ENTRY_BYTES = 256;

    private static final int LARGE_BYTES = 64 << 10;

    private final IdentityHashMap<byte[], Integer> queuesHolding = new IdentityHashMap<>();
    private long bytes;

    static int weightOf(Notification message) {
        return ENTRY_BYTES + message.length();
    }

    long bytes() {
        return bytes;
    }

    void hold(Notification message) {
        byte[] frame = message.frame();
        boolean shared = frame.length >= LARGE_BYTES && queuesHolding.merge(frame, 1, Integer::sum) > 1;
        bytes += weightOf(message) - (shared ? frame.length : 0);
    }

    void free(Notification message) {
        byte[] frame = message.frame();
        boolean shared = queuesHolding.computeIfPresent(frame, (same, count) -> count == 1 ? null : count - 1) != null;
        bytes -= weightOf(message) - (shared ? frame.length : 0);
    }
}
