package org.ubipri.prisec.spi.crypto;

import static java.lang.Long.rotateLeft;
import static java.lang.Long.rotateRight;

/**
 * The SPECK block cipher with 128-bit blocks (Beaulieu et al., ePrint 2013/404), in the byte order of its designers'
 * implementation guide: little-endian words, y before x.
 */
final class Speck128 extends BlockCipher {
    /** Below this, a sweep spends longer entering and leaving its vector loop than inside it. */
    private static final int LEAST_BATCH = 12;

    private final long[] roundKeys;

    Speck128(byte[] key) {
        long[] words = new long[key.length / 8 - 1];
        for (int i = 0; i < words.length; i++) {
            words[i] = Words.longAt(key, 8 + 8 * i);
        }
        long roundKey = Words.longAt(key, 0);
        roundKeys = new long[31 + words.length];
        for (int round = 0; round < roundKeys.length; round++) {
            roundKeys[round] = roundKey;
            int word = round % words.length;
            words[word] = (rotateRight(words[word], 8) + roundKey) ^ round;
            roundKey = rotateLeft(roundKey, 3) ^ words[word];
        }
    }

    @Override
    void encryptPair(byte[] pair) {
        long y = Words.longAt(pair, 0);
        long x = Words.longAt(pair, 8);
        long otherY = Words.longAt(pair, 16);
        long otherX = Words.longAt(pair, 24);
        for (long roundKey : roundKeys) {
            x = (rotateRight(x, 8) + y) ^ roundKey;
            y = rotateLeft(y, 3) ^ x;
            otherX = (rotateRight(otherX, 8) + otherY) ^ roundKey;
            otherY = rotateLeft(otherY, 3) ^ otherX;
        }
        Words.putLong(pair, 0, y);
        Words.putLong(pair, 8, x);
        Words.putLong(pair, 16, otherY);
        Words.putLong(pair, 24, otherX);
    }

    @Override
    int counterMode(byte[] nonce, int counter, byte[] in, int inOffset, int blocks, byte[] out, int outOffset) {
        if (blocks < LEAST_BATCH) {
            return 0;
        }
        int lanes = Math.min(blocks, Scratch.LANES);
        long[][] state = Scratch.ofThread().longs();
        long[] xs = state[0];
        long[] ys = state[1];
        long start = Words.longAt(nonce, 0);
        int end = Words.intAt(nonce, 8);
        for (int i = 0; i < lanes; i++) {
            ys[i] = start;
            xs[i] = Words.join(end, Integer.reverseBytes(counter + i));
        }
        int round = 0;
        for (; round < 32; round += 4) {
            fourRounds(xs, ys, lanes, round);
        }
        for (; round < roundKeys.length; round++) {
            oneRound(xs, ys, lanes, roundKeys[round]);
        }
        WordAccess.CURRENT.xorBlocks(ys, xs, lanes, in, inOffset, out, outOffset);
        return lanes;
    }

    /** Four is as many as HotSpot will vectorise in one loop; see {@link Scratch}. */
    private void fourRounds(long[] xs, long[] ys, int lanes, int round) {
        long key0 = roundKeys[round];
        long key1 = roundKeys[round + 1];
        long key2 = roundKeys[round + 2];
        long key3 = roundKeys[round + 3];
        for (int i = 0; i < lanes; i++) {
            long x = xs[i];
            long y = ys[i];
            x = (rotateRight(x, 8) + y) ^ key0;
            y = rotateLeft(y, 3) ^ x;
            x = (rotateRight(x, 8) + y) ^ key1;
            y = rotateLeft(y, 3) ^ x;
            x = (rotateRight(x, 8) + y) ^ key2;
            y = rotateLeft(y, 3) ^ x;
            x = (rotateRight(x, 8) + y) ^ key3;
            y = rotateLeft(y, 3) ^ x;
            xs[i] = x;
            ys[i] = y;
        }
    }

    private static void oneRound(long[] xs, long[] ys, int lanes, long key) {
        for (int i = 0; i < lanes; i++) {
            long y = ys[i];
            long x = (rotateRight(xs[i], 8) + y) ^ key;
            xs[i] = x;
            ys[i] = rotateLeft(y, 3) ^ x;
        }
    }
}
