package org.ubipri.prisec.gateway.coap;

import java.time.Duration;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * What peers can make the server hold, and for how long.
 *
 * @param uploadBytes block-wise request bodies, half-sent or waiting for the key service or the broker, in all
 * @param queuedBytes the files of messages waiting for observers, in all
 * @param ackTimeout the wait before the first of four retransmissions; it doubles each time
 * @param stall how long a block-wise transfer may stand still
 * @param idle the silence after which an observer is asked whether it is still there
 * @param away how long a queue is kept after its observer was last heard
 */
record CoapLimits(
        long uploadBytes,
        long queuedBytes,
        int queuedPerObserver,
        int observersPerDevice,
        Duration ackTimeout,
        Duration stall,
        Duration idle,
        Duration away) {
    static final long QUEUED_BYTES_PER_OBSERVER = 128L << 20;

    static CoapLimits standard() {
        return new CoapLimits(
                HeapPlan.OF_THIS_PROCESS.coapBodyBytes(),
                1L << 30,
                10_000,
                128,
                Duration.ofSeconds(2),
                Duration.ofSeconds(45),
                Duration.ofMinutes(5),
                Duration.ofHours(24));
    }

    /** Whether that long has passed since a reading of {@link System#nanoTime}. */
    static boolean hasPassed(Duration time, long sinceNanos) {
        return System.nanoTime() - sinceNanos > time.toNanos();
    }
}
