package org.ubipri.prisec.gateway.coap.exchange;

import java.time.Duration;
import org.eclipse.californium.core.coap.Request;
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
public record CoapLimits(
        long uploadBytes,
        long queuedBytes,
        int queuedPerObserver,
        int observersPerDevice,
        Duration ackTimeout,
        Duration stall,
        Duration idle,
        Duration away) {
    public static final long QUEUED_BYTES_PER_OBSERVER = 128L << 20;

    /** The header, the longest options of a refusal or a reply, and the payload's marker. */
    private static final int HEAD_BYTES = 12;

    public static CoapLimits standard() {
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

    /** Whether an answer with so long a payload could be over three times the size of the request. */
    public static boolean amplifies(Request request, int payloadBytes) {
        return HEAD_BYTES + request.getTokenBytes().length + payloadBytes > 3 * request.getBytes().length;
    }

    /** Whether that long has passed since a reading of {@link System#nanoTime}. */
    public static boolean hasPassed(Duration time, long sinceNanos) {
        return System.nanoTime() - sinceNanos > time.toNanos();
    }
}
