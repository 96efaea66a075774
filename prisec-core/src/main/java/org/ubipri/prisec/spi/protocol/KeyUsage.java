package org.ubipri.prisec.spi.protocol;

/** How much one key has sealed, which is also where its counters come from. Not thread-safe. */
public final class KeyUsage {
    private static final long MOST_MESSAGES = 1L << 24;
    private static final long MOST_BYTES = 1L << 36;

    private long messages;
    private long bytes;

    /** The counter for a message of this size. None is given twice. */
    public long takeCounter(int payloadBytes) {
        bytes += payloadBytes;
        return messages++;
    }

    /** Whether the key must be replaced before the next message. */
    public boolean isWornOut() {
        return messages >= MOST_MESSAGES || bytes >= MOST_BYTES;
    }
}
