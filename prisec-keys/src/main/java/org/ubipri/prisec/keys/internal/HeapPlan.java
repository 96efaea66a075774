package org.ubipri.prisec.keys.internal;

/**
 * How a gateway divides its heap, in one place so that the parts add up. Devices' traffic
 * has what the largest messages need at 256 MiB. The store's caches get what lies beyond, and past 7/16 both grow.
 */
public record HeapPlan(long heapBytes) {
    public static final HeapPlan OF_THIS_PROCESS =
            new HeapPlan(Runtime.getRuntime().maxMemory());

    private static final long MIB = 1 << 20;
    private static final long LEAST_CACHE_BYTES = 16 * MIB;

    /** The traffic below, the program itself, and the copies that a large message needs on its way. */
    private static final long LEAST_OTHER_BYTES = 176 * MIB;

    /** An estimate of a device with its link, its level and a key. */
    static final int BYTES_PER_ROW = 768;

    /** The bodies of REST calls, and what is made of them. */
    public long restBodyBytes() {
        return heapBytes / 4;
    }

    /** H2's pages. */
    public long pageCacheBytes() {
        return Math.min(cacheBytes() * 4 / 7, 256 * MIB);
    }

    /** How many rows of each kind the store remembers. */
    public int rows() {
        return (int) Math.min(cacheBytes() * 3 / 7 / BYTES_PER_ROW, 1 << 20);
    }

    /** CoAP bodies that are half sent or being checked: at least two of the largest. */
    public long coapBodyBytes() {
        return grown(33 * MIB, 4);
    }

    /** Messages that wait for CoAP observers: at least two of the largest. */
    public long coapQueueBytes() {
        return grown(33 * MIB, 8);
    }

    /** CoAP requests that are remembered for retransmissions. */
    public long coapRecentBytes() {
        return grown(8 * MIB, 4);
    }

    /** Messages in the embedded broker's queues, beyond which it pages them to disk. */
    public long brokerQueueBytes() {
        return grown(16 * MIB, 16);
    }

    /** Large packets on their way into the embedded broker, which lie outside the heap: at least two of the largest. */
    public long brokerIntakeBytes() {
        return grown(33 * MIB, 8);
    }

    /** MQTT connections that have yet to log in. */
    public int brokerLogins() {
        return (int) grown(512, 8);
    }

    private long besideRest() {
        return heapBytes - restBodyBytes();
    }

    private long cacheBytes() {
        return Math.max(LEAST_CACHE_BYTES, Math.min(besideRest() - LEAST_OTHER_BYTES, heapBytes / 16 * 7));
    }

    private long grown(long least, int mostTimes) {
        double times = (double) (besideRest() - cacheBytes()) / LEAST_OTHER_BYTES;
        return (long) (least * Math.max(1, Math.min(times, mostTimes)));
    }
}
