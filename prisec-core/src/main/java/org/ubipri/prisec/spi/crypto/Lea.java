package org.ubipri.prisec.spi.crypto;

import static java.lang.Integer.rotateLeft;
import static java.lang.Integer.rotateRight;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** The LEA block cipher (Hong et al., WISA 2013; ISO/IEC 29192-2). */
final class Lea extends BlockCipher {
    /** Below this, a sweep spends longer entering and leaving its vector loop than inside it. */
    private static final int LEAST_BATCH = 24;

    private static final AtomicInteger BATCHES_SEEN = new AtomicInteger();

    private static final int[] DELTAS = {
        0xc3efe9db, 0x44626b02, 0x79e27c8a, 0x78df30ec, 0x715ea49e, 0xc785da0a, 0xe04ef22a, 0xe5c40957
    };
    private static final int[] KEY_ROTATIONS = {1, 3, 6, 11, 13, 17};

    /** Six for each round. */
    private final int[] roundKeys;

    Lea(byte[] key) {
        int[] words = Words.ints(key);
        int rounds = 16 + 2 * words.length;
        int fresh = Math.min(words.length, 6);
        roundKeys = new int[6 * rounds];
        int word = 0;
        for (int round = 0; round < rounds; round++) {
            int at = 6 * round;
            int delta = DELTAS[round % words.length];
            for (int i = 0; i < fresh; i++) {
                words[word] = rotateLeft(words[word] + rotateLeft(delta, round + i), KEY_ROTATIONS[i]);
                roundKeys[at + i] = words[word];
                word = word + 1 == words.length ? 0 : word + 1;
            }
            if (fresh == 4) {
                // A 128-bit key makes four words a round, and uses the second three times.
                roundKeys[at + 3] = words[1];
                roundKeys[at + 4] = words[3];
                roundKeys[at + 5] = words[1];
            }
        }
    }

    /** A round's three sums keep the processor busy, and two blocks at once would not fit its registers. */
    @Override
    void encryptPair(byte[] pair) {
        encrypt(pair, 0);
        encrypt(pair, BLOCK);
    }

    private void encrypt(byte[] block, int offset) {
        int a = Words.intAt(block, offset);
        int b = Words.intAt(block, offset + 4);
        int c = Words.intAt(block, offset + 8);
        int d = Words.intAt(block, offset + 12);
        int[] keys = roundKeys;
        for (int at = 0; at < keys.length; at += 6) {
            int oldA = a;
            a = rotateLeft((a ^ keys[at]) + (b ^ keys[at + 1]), 9);
            b = rotateRight((b ^ keys[at + 2]) + (c ^ keys[at + 3]), 5);
            c = rotateRight((c ^ keys[at + 4]) + (d ^ keys[at + 5]), 3);
            d = oldA;
        }
        Words.putLong(block, offset, Words.join(a, b));
        Words.putLong(block, offset + 8, Words.join(c, d));
    }

    @Override
    int counterMode(byte[] nonce, int counter, byte[] in, int inOffset, int blocks, byte[] out, int outOffset) {
        if (blocks < LEAST_BATCH) {
            return 0;
        }
        int lanes = Math.min(blocks, Scratch.LANES);
        int[][] state = Scratch.ofThread().ints();
        Arrays.fill(state[0], 0, lanes, Words.intAt(nonce, 0));
        Arrays.fill(state[1], 0, lanes, Words.intAt(nonce, 4) ^ roundKeys[1]);
        Arrays.fill(state[2], 0, lanes, Words.intAt(nonce, 8) ^ roundKeys[3]);
        int[] counters = state[3];
        for (int i = 0; i < lanes; i++) {
            counters[i] = Integer.reverseBytes(counter + i);
        }
        int sweep = Scratch.lanesToSweep(lanes, BATCHES_SEEN);
        // A round moves every word along by one. Naming the arrays anew does that without moving any data.
        for (int at = 0; at < roundKeys.length; at += 6) {
            int turn = at / 6;
            round(state[turn & 3], state[(turn + 1) & 3], state[(turn + 2) & 3], state[(turn + 3) & 3], sweep, at);
        }
        xor(state, lanes, in, inOffset, out, outOffset);
        return lanes;
    }

    /**
     * One round is as much as HotSpot will vectorise in one loop; see {@link Scratch}. The second and third words each
     * meet two keys, which it pairs up wrongly in some launches and then gives up. So they are stored with the first of
     * those keys already added.
     */
    private void round(int[] as, int[] bs, int[] cs, int[] ds, int lanes, int at) {
        int[] keys = roundKeys;
        int keyA = keys[at];
        int keyB = keys[at + 1] ^ keys[at + 2];
        int keyC = keys[at + 3] ^ keys[at + 4];
        int keyD = keys[at + 5];
        boolean last = at + 6 == keys.length;
        int nextKeyB = last ? 0 : keys[at + 7];
        int nextKeyC = last ? 0 : keys[at + 9];
        for (int i = 0; i < lanes; i++) {
            int a = as[i];
            int b = bs[i];
            int c = cs[i];
            int d = ds[i];
            bs[i] = rotateLeft((a ^ keyA) + b, 9);
            cs[i] = rotateRight((b ^ keyB) + c, 5) ^ nextKeyB;
            ds[i] = rotateRight((c ^ keyC) + (d ^ keyD), 3) ^ nextKeyC;
        }
    }

    /** Every key size has a multiple of four rounds, so the arrays have their first names again. */
    private static void xor(int[][] state, int lanes, byte[] in, int inOffset, byte[] out, int outOffset) {
        int[] as = state[0];
        int[] bs = state[1];
        int[] cs = state[2];
        int[] ds = state[3];
        for (int i = 0; i < lanes; i++) {
            int from = inOffset + BLOCK * i;
            int to = outOffset + BLOCK * i;
            Words.putLong(out, to, Words.longAt(in, from) ^ Words.join(as[i], bs[i]));
            Words.putLong(out, to + 8, Words.longAt(in, from + 8) ^ Words.join(cs[i], ds[i]));
        }
    }
}
