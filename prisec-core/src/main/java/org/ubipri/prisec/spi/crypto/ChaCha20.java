package org.ubipri.prisec.spi.crypto;

import static java.lang.Integer.rotateLeft;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** The ChaCha20 stream cipher (RFC 8439). */
final class ChaCha20 {
    static final int BLOCK = 64;

    /** Below this, a sweep spends longer entering and leaving its vector loop than inside it. */
    private static final int LEAST_BATCH = 7;

    /**
     * HotSpot sizes its vectors by the loop lengths that it first sees, and this many blocks make it choose eight lanes.
     * Sixteen gain little on long messages, and leave much of a short one to the scalar ends of the loop.
     */
    private static final int PRACTICE_BLOCKS = 26;

    private static final int PRACTICE_BATCHES = 1000;
    private static final AtomicInteger BATCHES_SEEN = new AtomicInteger();

    /** The constant "expand 32-byte k", the key, the block counter and the nonce. */
    private final int[] input = Arrays.copyOf(new int[] {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, 16);

    private final int[] mixed = new int[16];
    private final byte[] keystream = new byte[BLOCK];

    /** How many blocks the batch in the thread's {@link Scratch} has, and how many of those are used up. */
    private int blocks;

    private int used;

    ChaCha20(byte[] key) {
        System.arraycopy(Words.ints(key), 0, input, 4, 8);
    }

    /**
     * Begins a message of {@code length} bytes and returns block 0 of its keystream, which holds until the next call. That
     * block is made in one batch with those after it, so the thread must run no other cipher before {@link #crypt}.
     */
    byte[] start(byte[] nonce, int length) {
        reset(nonce);
        used = blocks;
        mixAhead(1 + blocksIn(length));
        nextBlock();
        return keystream;
    }

    /** Returns the input of a message's block 0, and not a copy. */
    int[] reset(byte[] nonce) {
        input[12] = 0;
        input[13] = Words.intAt(nonce, 0);
        input[14] = Words.intAt(nonce, 4);
        input[15] = Words.intAt(nonce, 8);
        return input;
    }

    void crypt(byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        for (int done = 0; done < length; ) {
            int left = length - done;
            mixAhead(blocksIn(left));
            int whole = Math.min(blocks - used, left / BLOCK);
            if (whole > 0) {
                xorBatch(whole, in, inOffset + done, out, outOffset + done);
                done += whole * BLOCK;
            } else {
                nextBlock();
                for (int at = 0; at < BLOCK && at < left; at += 16) {
                    Words.xorBlock(keystream, at, in, inOffset + done + at, left - at, out, outOffset + done + at);
                }
                done += Math.min(BLOCK, left);
            }
        }
    }

    private static int blocksIn(int length) {
        return (int) ((length + BLOCK - 1L) / BLOCK);
    }

    private void nextBlock() {
        int[] x = mixed;
        if (used < blocks) {
            int[][] rows = Scratch.ofThread().ints();
            for (int row = 0; row < 4; row++) {
                int[] lanes = rows[row];
                x[4 * row] = lanes[used];
                x[4 * row + 1] = lanes[blocks + used];
                x[4 * row + 2] = lanes[2 * blocks + used];
                x[4 * row + 3] = lanes[3 * blocks + used];
            }
            used++;
        } else {
            System.arraycopy(input, 0, x, 0, 16);
            for (int round = 0; round < 10; round++) {
                doubleRound(x);
            }
        }
        for (int word = 0; word < 16; word++) {
            Words.putInt(keystream, 4 * word, x[word] + input[word]);
        }
        input[12]++;
    }

    private static void doubleRound(int[] x) {
        quarterRound(x, 0, 4, 8, 12);
        quarterRound(x, 1, 5, 9, 13);
        quarterRound(x, 2, 6, 10, 14);
        quarterRound(x, 3, 7, 11, 15);
        quarterRound(x, 0, 5, 10, 15);
        quarterRound(x, 1, 6, 11, 12);
        quarterRound(x, 2, 7, 8, 13);
        quarterRound(x, 3, 4, 9, 14);
    }

    private static void quarterRound(int[] x, int i, int j, int k, int l) {
        int a = x[i];
        int b = x[j];
        int c = x[k];
        int d = x[l];
        a += b;
        d = rotateLeft(d ^ a, 16);
        c += d;
        b = rotateLeft(b ^ c, 12);
        a += b;
        d = rotateLeft(d ^ a, 8);
        c += d;
        b = rotateLeft(b ^ c, 7);
        x[i] = a;
        x[j] = b;
        x[k] = c;
        x[l] = d;
    }

    /**
     * Makes a batch, if the last is used up and enough blocks are wanted. It has an array for each row of the state, with a
     * quarter of its lanes for each of the row's words. One sweep is then a whole round, and is long enough for vectors
     * when there are only a few blocks.
     */
    private void mixAhead(int wanted) {
        if (used < blocks || wanted < LEAST_BATCH) {
            return;
        }
        // An even number leaves no lanes over after the last vector.
        blocks = isPractice() ? PRACTICE_BLOCKS : Math.min(wanted + wanted % 2, Scratch.LANES / 4);
        used = 0;
        int[][] rows = Scratch.ofThread().ints();
        for (int row = 0; row < 4; row++) {
            fill(rows[row], row);
        }
        mix(rows, blocks);
    }

    private static boolean isPractice() {
        return BATCHES_SEEN.get() < PRACTICE_BATCHES && BATCHES_SEEN.getAndIncrement() < PRACTICE_BATCHES;
    }

    private void fill(int[] lanes, int row) {
        int a = input[4 * row];
        int b = input[4 * row + 1];
        int c = input[4 * row + 2];
        int d = input[4 * row + 3];
        int step = stepOf(row);
        for (int i = 0; i < blocks; i++) {
            lanes[i] = a;
            lanes[blocks + i] = b;
            lanes[2 * blocks + i] = c;
            lanes[3 * blocks + i] = d;
            a += step;
        }
    }

    /** By how much a row's first word grows from block to block. Only the last row's does, as it is the counter. */
    private static int stepOf(int row) {
        return row == 3 ? 1 : 0;
    }

    /** Between rounds the rows are rotated into a second set of arrays, where the diagonals are columns, and back. */
    private static void mix(int[][] rows, int blocks) {
        int lanes = 4 * blocks;
        int[] a = rows[0];
        int[] b = rows[1];
        int[] c = rows[2];
        int[] d = rows[3];
        int[] rotatedB = rows[4];
        int[] rotatedC = rows[5];
        int[] rotatedD = rows[6];
        for (int round = 0; round < 20; round += 2) {
            quarterRounds(a, b, c, d, lanes);
            rotate(b, rotatedB, blocks, lanes);
            rotate(c, rotatedC, 2 * blocks, lanes);
            rotate(d, rotatedD, 3 * blocks, lanes);
            quarterRounds(a, rotatedB, rotatedC, rotatedD, lanes);
            rotate(rotatedB, b, 3 * blocks, lanes);
            rotate(rotatedC, c, 2 * blocks, lanes);
            rotate(rotatedD, d, blocks, lanes);
        }
    }

    private static void rotate(int[] from, int[] to, int distance, int lanes) {
        System.arraycopy(from, distance, to, 0, lanes - distance);
        System.arraycopy(from, 0, to, lanes - distance, distance);
    }

    /** One quarter-round is as much as HotSpot will vectorise in one loop; see {@link Scratch}. */
    private static void quarterRounds(int[] as, int[] bs, int[] cs, int[] ds, int lanes) {
        for (int i = 0; i < lanes; i++) {
            int a = as[i];
            int b = bs[i];
            int c = cs[i];
            int d = ds[i];
            a += b;
            d = rotateLeft(d ^ a, 16);
            c += d;
            b = rotateLeft(b ^ c, 12);
            a += b;
            d = rotateLeft(d ^ a, 8);
            c += d;
            b = rotateLeft(b ^ c, 7);
            as[i] = a;
            bs[i] = b;
            cs[i] = c;
            ds[i] = d;
        }
    }

    private void xorBatch(int count, byte[] in, int inOffset, byte[] out, int outOffset) {
        int[][] rows = Scratch.ofThread().ints();
        // Filling the output a row at a time would overtake the input if they overlap, so that goes there first.
        System.arraycopy(in, inOffset, out, outOffset, count * BLOCK);
        for (int row = 0; row < 4; row++) {
            xorRow(rows[row], row, count, out, outOffset + 16 * row);
        }
        used += count;
        input[12] += count;
    }

    private void xorRow(int[] lanes, int row, int count, byte[] out, int offset) {
        int a = input[4 * row];
        int b = input[4 * row + 1];
        int c = input[4 * row + 2];
        int d = input[4 * row + 3];
        int step = stepOf(row);
        for (int i = 0; i < count; i++) {
            int at = offset + BLOCK * i;
            int lane = used + i;
            long first = Words.join(lanes[lane] + a, lanes[blocks + lane] + b);
            long second = Words.join(lanes[2 * blocks + lane] + c, lanes[3 * blocks + lane] + d);
            Words.putLong(out, at, Words.longAt(out, at) ^ first);
            Words.putLong(out, at + 8, Words.longAt(out, at + 8) ^ second);
            a += step;
        }
    }
}
