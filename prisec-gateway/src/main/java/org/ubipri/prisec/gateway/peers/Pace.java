package org.ubipri.prisec.gateway.peers;

/**
 * The least speed of a transfer that holds shared memory. A timeout starts again with each byte, so a trickle escapes
 * it.
 */
public final class Pace {
    public static final int SLOWEST_BYTES_PER_MILLI = 32;

    private static final long GRACE_MILLIS = 60_000;

    private Pace() {}

    public static boolean isTooSlow(long bytes, long millis) {
        return millis > GRACE_MILLIS + bytes / SLOWEST_BYTES_PER_MILLI;
    }
}
