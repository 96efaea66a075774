package org.ubipri.prisec.spi.crypto;

import static java.lang.Integer.rotateLeft;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** The ChaCha20 stream cipher (RFC 8439). */
final class ChaCha20 {
    private static final int BLOCK = 64;

    /** Below this, a sweep spends longer entering and leaving its vector loop than inside it. */
    private static final int LEAST_BATCH = 8;

    private static final AtomicInteger BATCHES_SEEN = new AtomicInteger();

    /** The constant "expand 32-byte k", the key, the block counter and the nonce. */
    private final int[] input = Arrays.copyOf(new int[] {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, 16);

    private final int[] mixed = new int[16];
    private final byte[] keystream = new byte[BLOCK];

    ChaCha20(byte[] key) {
        System.arraycopy(Words.ints(key), 0, input, 4, 8);
    }

    /** Begins a message and returns block 0 of its keystream, which holds until the next call. */
    byte[] start(byte[] nonce) {
        input[12] = 0;
        input[13] = Words.intAt(nonce, 0);
        input[14] = Words.intAt(nonce, 4);
        input[15] = Words.intAt(nonce, 8);
        nextBlock();
        return keystream;
    }

    void crypt(byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        int done = 0;
        while (length - done >= LEAST_BATCH * BLOCK) {
            int blocks = Math.min((length - done) / BLOCK, Scratch.LANES / 4);
            batch(blocks, in, inOffset + done, out, outOffset + done);
            done += blocks * BLOCK;
        }
        for (int left = length - done; left > 0; left -= 16) {
            int at = length - left;
            if (at % BLOCK == 0) {
                nextBlock();
            }
            Words.xorBlock(keystream, at % BLOCK, in, inOffset + at, left, out, outOffset + at);
        }
    }

    private void nextBlock() {
        int[] x = mixed;
        System.arraycopy(input, 0, x, 0, 16);
        for (int round = 0; round < 10; round++) {
            doubleRound(x);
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
     * Has an array for each row of the state, with a quarter of its lanes for each of the row's words. One sweep is then
     * a whole round, and is long enough for vectors when there are only a few blocks.
     */
    private void batch(int blocks, byte[] in, int inOffset, byte[] out, int outOffset) {
        int[][] rows = Scratch.ofThread().ints();
        for (int word = 0; word < 16; word++) {
            Arrays.fill(rows[word / 4], word % 4 * blocks, (word % 4 + 1) * blocks, input[word]);
        }
        addBlockNumbers(rows[3], blocks);
        mix(rows, blocks);
        addBlockNumbers(rows[3], blocks);
        // Filling the output a row at a time would overtake the input if they overlap, so that goes there first.
        System.arraycopy(in, inOffset, out, outOffset, blocks * BLOCK);
        for (int row = 0; row < 4; row++) {
            xorRow(rows[row], 4 * row, blocks, out, outOffset + 16 * row);
        }
        input[12] += blocks;
    }

    private static void addBlockNumbers(int[] counters, int blocks) {
        for (int i = 0; i < blocks; i++) {
            counters[i] += i;
        }
    }

    /** Between rounds the rows are rotated into a second set of arrays, where the diagonals are columns, and back. */
    private static void mix(int[][] rows, int blocks) {
        int lanes = 4 * blocks;
        int sweep = Scratch.lanesToSweep(lanes, BATCHES_SEEN);
        for (int round = 0; round < 20; round += 2) {
            quarterRounds(rows[0], rows[1], rows[2], rows[3], sweep);
            for (int row = 1; row < 4; row++) {
                rotate(rows[row], rows[3 + row], row * blocks, lanes);
            }
            quarterRounds(rows[0], rows[4], rows[5], rows[6], sweep);
            for (int row = 1; row < 4; row++) {
                rotate(rows[3 + row], rows[row], lanes - row * blocks, lanes);
            }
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

    private void xorRow(int[] row, int word, int blocks, byte[] out, int offset) {
        int a = input[word];
        int b = input[word + 1];
        int c = input[word + 2];
        int d = input[word + 3];
        for (int i = 0; i < blocks; i++) {
            int at = offset + BLOCK * i;
            Words.putLong(out, at, Words.longAt(out, at) ^ Words.join(row[i] + a, row[blocks + i] + b));
            Words.putLong(
                    out,
                    at + 8,
                    Words.longAt(out, at + 8) ^ Words.join(row[2 * blocks + i] + c, row[3 * blocks + i] + d));
        }
    }
}
