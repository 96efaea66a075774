package org.ubipri.prisec.spi.crypto;

import static java.lang.Integer.rotateLeft;

/**
 * The RC6 block cipher with 32-bit words and 20 rounds (Rivest, Robshaw, Sidney and Yin, 1998). It has no batches,
 * because HotSpot does not vectorise a rotation whose distance differs from lane to lane.
 */
final class Rc6 extends BlockCipher {
    private static final int KEYS = 44;

    private final int[] roundKeys = new int[KEYS];

    Rc6(byte[] key) {
        int[] words = Words.ints(key);
        for (int i = 0; i < KEYS; i++) {
            roundKeys[i] = 0xb7e15163 + i * 0x9e3779b9;
        }
        int a = 0;
        int b = 0;
        for (int step = 0; step < 3 * KEYS; step++) {
            a = rotateLeft(roundKeys[step % KEYS] + a + b, 3);
            b = rotateLeft(words[step % words.length] + a + b, a + b);
            roundKeys[step % KEYS] = a;
            words[step % words.length] = b;
        }
    }

    @Override
    void encryptPair(byte[] pair) {
        int[] keys = roundKeys;
        int a = Words.intAt(pair, 0);
        int b = Words.intAt(pair, 4) + keys[0];
        int c = Words.intAt(pair, 8);
        int d = Words.intAt(pair, 12) + keys[1];
        int e = Words.intAt(pair, 16);
        int f = Words.intAt(pair, 20) + keys[0];
        int g = Words.intAt(pair, 24);
        int h = Words.intAt(pair, 28) + keys[1];
        for (int at = 2; at < KEYS - 2; at += 2) {
            int t = mix(b);
            int u = mix(d);
            int newD = rotateLeft(a ^ t, u) + keys[at];
            a = b;
            b = rotateLeft(c ^ u, t) + keys[at + 1];
            c = d;
            d = newD;

            t = mix(f);
            u = mix(h);
            int newH = rotateLeft(e ^ t, u) + keys[at];
            e = f;
            f = rotateLeft(g ^ u, t) + keys[at + 1];
            g = h;
            h = newH;
        }
        Words.putLong(pair, 0, Words.join(a + keys[KEYS - 2], b));
        Words.putLong(pair, 8, Words.join(c + keys[KEYS - 1], d));
        Words.putLong(pair, 16, Words.join(e + keys[KEYS - 2], f));
        Words.putLong(pair, 24, Words.join(g + keys[KEYS - 1], h));
    }

    private static int mix(int word) {
        return rotateLeft(word * (2 * word + 1), 5);
    }
}
