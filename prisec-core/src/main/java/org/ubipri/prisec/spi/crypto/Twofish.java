package org.ubipri.prisec.spi.crypto;

import static java.lang.Integer.rotateLeft;
import static java.lang.Integer.rotateRight;

/**
 * The Twofish block cipher (Schneier et al., 1998), with the paper's "full keying": 4 KiB of tables for each key. They
 * are indexed by secret bytes, so this cipher is not constant-time.
 */
final class Twofish extends BlockCipher {
    /** The permutations q0 and q1, each built from four permutations of nibbles. */
    private static final int[][] Q = {
        permutation(0x817d6f320b59eca4L, 0xecb81235f4a6709dL, 0xba5e6d90c8f32471L, 0xd7f4126e9b3085caL),
        permutation(0x28bdf76e31940ac5L, 0x1e2b4c376da5f908L, 0x4c75169a0ed82b3fL, 0xb951c3de647f208aL)
    };

    /** Which permutation each of a word's bytes passes before it meets key word 0, 1, 2 or 3. */
    private static final int[][] Q_BEFORE_WORD = {{0, 0, 1, 1}, {0, 1, 0, 1}, {1, 1, 0, 0}, {1, 0, 0, 1}};

    /** For each of a word's bytes, its last permutation and then its column of the MDS matrix. */
    private static final int[][] MDS = {
        column(Q[1], 0xefef5b01), column(Q[0], 0x015befef), column(Q[1], 0xef01ef5b), column(Q[0], 0x5bef015b)
    };

    /** The columns of the Reed-Solomon matrix. */
    private static final int[] RS = {
        0xa402a401, 0x55a156a4, 0x87fc8255, 0x5ac1f387, 0x58471e5a, 0xdbaec658, 0x9e3d68db, 0x0319e59e
    };

    private static final int KEYS = 4 * 256;

    /**
     * Four boxes of 256, and from {@link #KEYS} the 40 round keys. A pair of blocks is short of registers, and this way
     * one address and one length serve every look-up and the loop. With two arrays it ran up to a third slower.
     */
    private final int[] schedule = new int[KEYS + 40];

    Twofish(byte[] key) {
        int[] words = Words.ints(key);
        int count = words.length / 2;
        int[] even = new int[count];
        int[] odd = new int[count];
        int[] boxKey = new int[count];
        for (int i = 0; i < count; i++) {
            even[i] = words[2 * i];
            odd[i] = words[2 * i + 1];
            for (int j = 0; j < 8; j++) {
                boxKey[count - 1 - i] ^= times(RS[j], key[8 * i + j], 0x4d);
            }
        }
        for (int i = 0; i < 40; i += 2) {
            int a = h(i, even);
            int b = rotateLeft(h(i + 1, odd), 8);
            schedule[KEYS + i] = a + b;
            schedule[KEYS + i + 1] = rotateLeft(a + 2 * b, 9);
        }
        for (int place = 0; place < 4; place++) {
            fillBox(place, boxKey);
        }
    }

    @Override
    void encryptPair(byte[] pair) {
        int[] keys = schedule;
        int a = Words.intAt(pair, 0) ^ keys[KEYS];
        int b = Words.intAt(pair, 4) ^ keys[KEYS + 1];
        int c = Words.intAt(pair, 8) ^ keys[KEYS + 2];
        int d = Words.intAt(pair, 12) ^ keys[KEYS + 3];
        int e = Words.intAt(pair, 16) ^ keys[KEYS];
        int f = Words.intAt(pair, 20) ^ keys[KEYS + 1];
        int g = Words.intAt(pair, 24) ^ keys[KEYS + 2];
        int h = Words.intAt(pair, 28) ^ keys[KEYS + 3];
        for (int at = KEYS + 8; at < keys.length; at += 2) {
            int x = g(keys, a);
            int y = gRotated(keys, b);
            int newA = rotateRight(c ^ (x + y + keys[at]), 1);
            int newB = rotateLeft(d, 1) ^ (x + 2 * y + keys[at + 1]);
            c = a;
            d = b;
            a = newA;
            b = newB;

            x = g(keys, e);
            y = gRotated(keys, f);
            int newE = rotateRight(g ^ (x + y + keys[at]), 1);
            int newF = rotateLeft(h, 1) ^ (x + 2 * y + keys[at + 1]);
            g = e;
            h = f;
            e = newE;
            f = newF;
        }
        Words.putLong(pair, 0, Words.join(c ^ keys[KEYS + 4], d ^ keys[KEYS + 5]));
        Words.putLong(pair, 8, Words.join(a ^ keys[KEYS + 6], b ^ keys[KEYS + 7]));
        Words.putLong(pair, 16, Words.join(g ^ keys[KEYS + 4], h ^ keys[KEYS + 5]));
        Words.putLong(pair, 24, Words.join(e ^ keys[KEYS + 6], f ^ keys[KEYS + 7]));
    }

    private static int g(int[] boxes, int word) {
        return boxes[word & 0xff]
                ^ boxes[256 + (word >>> 8 & 0xff)]
                ^ boxes[512 + (word >>> 16 & 0xff)]
                ^ boxes[768 + (word >>> 24)];
    }

    /** g of a word rotated left by a byte. */
    private static int gRotated(int[] boxes, int word) {
        return boxes[word >>> 24]
                ^ boxes[256 + (word & 0xff)]
                ^ boxes[512 + (word >>> 8 & 0xff)]
                ^ boxes[768 + (word >>> 16 & 0xff)];
    }

    /** The paper's h, for a word whose four bytes all equal {@code value}. */
    private static int h(int value, int[] key) {
        int sum = 0;
        for (int place = 0; place < 4; place++) {
            int mixed = value;
            for (int word = key.length - 1; word >= 0; word--) {
                mixed = Q[Q_BEFORE_WORD[word][place]][mixed] ^ (key[word] >>> (8 * place) & 0xff);
            }
            sum ^= MDS[place][mixed];
        }
        return sum;
    }

    /** One byte's share of h for all 256 values, a stage at a time, which is several times quicker. */
    private void fillBox(int place, int[] key) {
        int start = 256 * place;
        for (int i = 0; i < 256; i++) {
            schedule[start + i] = i;
        }
        for (int word = key.length - 1; word >= 0; word--) {
            substitute(start, Q[Q_BEFORE_WORD[word][place]], key[word] >>> (8 * place) & 0xff);
        }
        substitute(start, MDS[place], 0);
    }

    private void substitute(int start, int[] table, int keyByte) {
        for (int i = start; i < start + 256; i++) {
            schedule[i] = table[schedule[i]] ^ keyByte;
        }
    }

    private static int[] permutation(long... nibbles) {
        int[] table = new int[256];
        for (int value = 0; value < 256; value++) {
            int a = value >> 4;
            int b = value & 15;
            for (int stage = 0; stage < 4; stage += 2) {
                int mixed = (a ^ b >> 1 ^ b << 3 ^ a << 3) & 15;
                a = (int) (nibbles[stage] >>> (60 - 4 * (a ^ b))) & 15;
                b = (int) (nibbles[stage + 1] >>> (60 - 4 * mixed)) & 15;
            }
            table[value] = b << 4 | a;
        }
        return table;
    }

    private static int[] column(int[] permutation, int column) {
        int[] table = new int[256];
        for (int value = 0; value < 256; value++) {
            table[value] = times(column, permutation[value], 0x69);
        }
        return table;
    }

    /** Multiplies each of four bytes by one, in the field where x^8 equals {@code reduction}. */
    private static int times(int bytes, int factor, int reduction) {
        int product = 0;
        int doubled = bytes;
        for (int bit = 0; bit < 8; bit++) {
            product ^= doubled & -(factor >> bit & 1);
            doubled = (doubled & 0x7f7f7f7f) << 1 ^ (doubled >>> 7 & 0x01010101) * reduction;
        }
        return product;
    }
}
