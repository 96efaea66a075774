package org.ubipri.prisec.keys.spi.link;

/**
 * How a gateway divides its heap, in one place so that the parts add up. The budgets for traffic start at what the
 * largest messages need on a heap of 256 MiB. Further heap goes to the store's caches until they have 7/16 of it, and
 * from there on the caches and the traffic's budgets both grow.
 */
public record HeapPlan(long heapBytes) {
    public static final HeapPlan OF_THIS_PROCESS =
            new HeapPlan(Runtime.getRuntime().maxMemory());

    private static final long MIB = 1 << 20;
    private static final long LEAST_CACHE_BYTES = 16 * MIB;

    /** The other traffic, and the program itself. */
    private static final long LEAST_OTHER_BYTES = 176 * MIB;

    /** An estimate of a device with its link, its level and a key. */
    static final int BYTES_PER_ROW = 768;

    /** The bodies of REST calls as they arrive; a longer one is let in alone. */
    public long restBodyBytes() {
        return heapBytes / 16;
    }

    /** Exports, and the answers to imports, until their callers have read them. */
    public long restAnswerBytes() {
        return grown(16 * MIB, 16);
    }

    /** The copies of large bodies that are being parsed, checked, sealed or handed to the broker, over every protocol. */
    public long incomingCopyBytes() {
        return heapBytes / 16 * 3;
    }

    /** The copies of large messages that the broker is delivering, or that the gateway is reading from it. */
    public long outgoingCopyBytes() {
        return grown(33 * MIB, 8);
    }

    /** H2's pages. */
    public long pageCacheBytes() {
        return Math.min(cacheBytes() * 4 / 7, 256 * MIB);
    }

    /** How many rows of each kind the store remembers. */
    public int rows() {
        return (int) Math.min(cacheBytes() * 3 / 7 / BYTES_PER_ROW, 1 << 20);
    }

    /** Most of {@link #rows} go to the connection that answers renewals, since those are most of the requests. */
    public int readerRows() {
        return rows() / 8 * 7;
    }

    /** The rest go to the connection that writes, but no fewer than a change to a large environment goes through. */
    public int writerRows() {
        return Math.max(rows() - readerRows(), Math.min(rows(), 10_000));
    }

    /** CoAP bodies that are half sent or being checked: at least two of the largest. */
    public long coapBodyBytes() {
        return grown(33 * MIB, 4);
    }

    /** CoAP requests that are remembered for retransmissions. */
    public long coapRecentBytes() {
        return grown(8 * MIB, 4);
    }

    /** Messages in the embedded broker's queues, beyond which it pages them to disk. */
    public long brokerQueueBytes() {
        return grown(16 * MIB, 16);
    }

    /** The topics of the embedded broker's retained values, whose payloads stay on disk. */
    public long retainedIndexBytes() {
        return grown(32 * MIB, 16);
    }

    /** Large packets on their way into the embedded broker, which lie outside the heap: at least two of the largest. */
    public long brokerIntakeBytes() {
        return grown(33 * MIB, 8);
    }

    /** MQTT connections that have yet to log in. */
    public int brokerLogins() {
        return (int) grown(512, 8);
    }

    private long besideFixedParts() {
        return heapBytes - restBodyBytes() - incomingCopyBytes();
    }

    private long cacheBytes() {
        return Math.max(LEAST_CACHE_BYTES, Math.min(besideFixedParts() - LEAST_OTHER_BYTES, heapBytes / 16 * 7));
    }

    private long grown(long least, int mostTimes) {
        double times = (double) (besideFixedParts() - cacheBytes()) / LEAST_OTHER_BYTES;
        return (long) (least * Math.max(1, Math.min(times, mostTimes)));
    }
}
