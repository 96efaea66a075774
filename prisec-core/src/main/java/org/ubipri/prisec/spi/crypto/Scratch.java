package org.ubipri.prisec.spi.crypto;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Working space for long messages. It belongs to the thread, because a gateway has thousands of keys and few threads,
 * and each part is made when first needed.
 *
 * <p>A batch keeps one array for each word of the cipher's state, with a lane for each block. A round is then a small
 * loop over the lanes, which HotSpot turns into vector instructions. It does so only while the body stays small, every
 * array has the same index, all loads come before all stores, and the bound is no constant. Measure after any change.
 */
final class Scratch {
    /** The lanes of any one cipher fit the first-level cache, beside the message. */
    static final int LANES = 512;

    private static final int PRACTICE_BATCHES = 200;

    private static final ThreadLocal<Scratch> OF_THREAD = new ThreadLocal<>();

    /** {@link PortableGhash}'s tables, and the powers of the hash key that they were last made from. */
    long[][] hashTables = {};

    long[] hashPowers = {};

    private long[][] longs = {};
    private int[][] ints = {};
    private long[] message = {};
    private byte[] keystream = {};

    private Scratch() {}

    static Scratch ofThread() {
        Scratch scratch = OF_THREAD.get();
        if (scratch == null) {
            scratch = new Scratch();
            OF_THREAD.set(scratch);
        }
        return scratch;
    }

    /**
     * How many lanes a cipher's batch should sweep. HotSpot sizes its vectors by the loop lengths that it has seen, and
     * after short ones settles on half the width for good. So the first batches sweep every lane, used or not.
     */
    static int lanesToSweep(int used, AtomicInteger batchesSeen) {
        if (batchesSeen.get() >= PRACTICE_BATCHES) {
            return used;
        }
        batchesSeen.incrementAndGet();
        return LANES;
    }

    /** Two arrays of lanes. The spare words make each a whole number of cache lines, so that they line up alike. */
    long[][] longs() {
        if (longs.length == 0) {
            longs = new long[2][LANES + 6];
        }
        return longs;
    }

    /** Seven arrays of lanes, likewise. */
    int[][] ints() {
        if (ints.length == 0) {
            ints = new int[7][LANES + 12];
        }
        return ints;
    }

    /** Room for the 16 blocks that the JDK's ChaCha20 makes at most. Its instructions check no bounds. */
    byte[] keystream() {
        if (keystream.length == 0) {
            keystream = new byte[1024];
        }
        return keystream;
    }

    /** Room for a batch of 16-byte blocks as words. */
    long[] message() {
        if (message.length == 0) {
            message = new long[2 * LANES];
        }
        return message;
    }
}
