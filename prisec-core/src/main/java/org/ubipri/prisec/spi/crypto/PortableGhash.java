package org.ubipri.prisec.spi.crypto;

import static org.ubipri.prisec.spi.crypto.BlockCipher.BLOCK;

import java.util.Arrays;

/**
 * GHASH without a carry-less multiply instruction, and without any branch or index that depends on a secret. In GCM's
 * bit order the top bit of the high word is x^0, so multiplying by x shifts right.
 */
final class PortableGhash extends Ghash {
    /** How many blocks share one multiplication of secrets. */
    private static final int GROUP = 32;

    private static final long EVERY_FOURTH_BIT = 0x1111_1111_1111_1111L;

    /** H, H^2 and so on, two words each. All but the first wait for a long message. */
    private long[] powers;

    PortableGhash(byte[] hashKey) {
        super(new long[2]);
        powers = new long[] {bigEndian(hashKey, 0), bigEndian(hashKey, 8)};
    }

    @Override
    void absorb(byte[] bytes, int offset, int blocks) {
        for (int block = 0; block < blocks; block++) {
            state[0] ^= bigEndian(bytes, offset + BLOCK * block);
            state[1] ^= bigEndian(bytes, offset + BLOCK * block + 8);
            multiply(state, 0, powers[0], powers[1]);
        }
    }

    /**
     * n blocks turn the hash Y into Y·H^n + C1·H^n + … + Cn·H. Only the first product has two secret factors. The
     * others are looked up by the ciphertext, which is all that the cache can then give away. The usual GHASH tables
     * are indexed by Y + C, and leak the hash key.
     */
    @Override
    void absorbCiphertext(byte[] bytes, int offset, int blocks) {
        if (blocks < GROUP / 2) {
            absorb(bytes, offset, blocks);
            return;
        }
        long[][] tables = tables(Scratch.ofThread());
        for (int done = 0; done < blocks; done += GROUP) {
            int count = Math.min(GROUP, blocks - done);
            multiply(state, 0, powers[2 * count - 2], powers[2 * count - 1]);
            addProducts(tables[0], tables[1], bytes, offset + BLOCK * done, count);
        }
    }

    /** The thread keeps its last key's tables, since one key's messages tend to come together. */
    private long[][] tables(Scratch scratch) {
        if (powers.length < 2 * GROUP) {
            long[] all = Arrays.copyOf(powers, 2 * GROUP);
            for (int at = 2; at < all.length; at += 2) {
                System.arraycopy(all, at - 2, all, at, 2);
                multiply(all, at, all[0], all[1]);
            }
            powers = all;
        }
        if (scratch.hashTables.length == 0) {
            scratch.hashTables = new long[2][16 * GROUP];
        }
        if (scratch.hashPowers != powers) {
            fillTables(scratch.hashTables[0], scratch.hashTables[1]);
            scratch.hashPowers = powers;
        }
        return scratch.hashTables;
    }

    /** Table p holds H^(p+1) times each of the 16 nibbles. */
    private void fillTables(long[] highs, long[] lows) {
        for (int power = 0; power < GROUP; power++) {
            long high8 = powers[2 * power];
            long low8 = powers[2 * power + 1];
            long high4 = high8 >>> 1 ^ fold(low8 << 63);
            long low4 = low8 >>> 1 | high8 << 63;
            long high2 = high8 >>> 2 ^ fold(low8 << 62);
            long low2 = low8 >>> 2 | high8 << 62;
            long high1 = high8 >>> 3 ^ fold(low8 << 61);
            long low1 = low8 >>> 3 | high8 << 61;
            fillSums(highs, 16 * power, high1, high2, high4, high8);
            fillSums(lows, 16 * power, low1, low2, low4, low8);
        }
    }

    private static void fillSums(long[] tables, int at, long one, long two, long four, long eight) {
        for (int top = 0; top < 4; top++) {
            long sum = (four & -(top & 1)) ^ (eight & -(top >> 1));
            tables[at + 4 * top] = sum;
            tables[at + 4 * top + 1] = sum ^ one;
            tables[at + 4 * top + 2] = sum ^ two;
            tables[at + 4 * top + 3] = sum ^ two ^ one;
        }
    }

    /** Goes column by column, from the blocks' last bytes to their first, so that all blocks share each shift. */
    private void addProducts(long[] highs, long[] lows, byte[] bytes, int offset, int blocks) {
        long high = 0;
        long low = 0;
        for (int column = BLOCK - 1; column >= 0; column--) {
            long lateHigh = high >>> 4 ^ fold(low << 60);
            long lateLow = low >>> 4 | high << 60;
            high = 0;
            low = 0;
            int lastByte = offset + BLOCK * (blocks - 1) + column;
            for (int back = 0; back < BLOCK * blocks; back += BLOCK) {
                int value = bytes[lastByte - back] & 0xff;
                // The masks change nothing, but spare the checks of bounds.
                int late = (back + (value & 15)) & (highs.length - 1);
                int early = (back + (value >>> 4)) & (highs.length - 1);
                lateHigh ^= highs[late];
                lateLow ^= lows[late & (lows.length - 1)];
                high ^= highs[early];
                low ^= lows[early & (lows.length - 1)];
            }
            high ^= lateHigh >>> 4 ^ fold(lateLow << 60);
            low ^= lateLow >>> 4 | lateHigh << 60;
        }
        state[0] ^= high;
        state[1] ^= low;
    }

    /** Multiplies the two words at {@code at} by another element, with Karatsuba's three half-size products. */
    private static void multiply(long[] words, int at, long otherHigh, long otherLow) {
        long high = words[at];
        long low = words[at + 1];
        long lows = lowerHalf(low, otherLow);
        long highs = lowerHalf(high, otherHigh);
        long middle = lowerHalf(low ^ high, otherLow ^ otherHigh) ^ lows ^ highs;

        // The upper half of a product is the mirror image of the lower half of the mirror images' product.
        high = Long.reverse(high);
        low = Long.reverse(low);
        long mirrorHigh = Long.reverse(otherHigh);
        long mirrorLow = Long.reverse(otherLow);
        long upperLows = lowerHalf(low, mirrorLow);
        long upperHighs = lowerHalf(high, mirrorHigh);
        long upperMiddle = lowerHalf(low ^ high, mirrorLow ^ mirrorHigh) ^ upperLows ^ upperHighs;

        // The 255-bit product, moved up a bit to begin at x^0. The mirrored halves are there already.
        long first = Long.reverse(upperHighs);
        long second = Long.reverse(upperMiddle) ^ highs << 1;
        long third = Long.reverse(upperLows) ^ middle << 1;
        long fourth = lows << 1;

        third ^= spill(fourth);
        words[at] = first ^ fold(third);
        words[at + 1] = second ^ fold(fourth) ^ spill(third);
    }

    /** What a word beyond x^127 adds two words earlier, since x^128 = 1 + x + x^2 + x^7. */
    private static long fold(long word) {
        return word ^ word >>> 1 ^ word >>> 2 ^ word >>> 7;
    }

    /** The bits that {@link #fold} shifts out, which belong to the word after. */
    private static long spill(long word) {
        return word << 63 ^ word << 62 ^ word << 57;
    }

    /** The low 64 bits of a carry-less product. Three empty bits after each used one soak up the integer carries. */
    private static long lowerHalf(long x, long y) {
        long x0 = x & EVERY_FOURTH_BIT;
        long x1 = x & EVERY_FOURTH_BIT << 1;
        long x2 = x & EVERY_FOURTH_BIT << 2;
        long x3 = x & EVERY_FOURTH_BIT << 3;
        long y0 = y & EVERY_FOURTH_BIT;
        long y1 = y & EVERY_FOURTH_BIT << 1;
        long y2 = y & EVERY_FOURTH_BIT << 2;
        long y3 = y & EVERY_FOURTH_BIT << 3;
        return ((x0 * y0 ^ x1 * y3 ^ x2 * y2 ^ x3 * y1) & EVERY_FOURTH_BIT)
                | ((x0 * y1 ^ x1 * y0 ^ x2 * y3 ^ x3 * y2) & EVERY_FOURTH_BIT << 1)
                | ((x0 * y2 ^ x1 * y1 ^ x2 * y0 ^ x3 * y3) & EVERY_FOURTH_BIT << 2)
                | ((x0 * y3 ^ x1 * y2 ^ x2 * y1 ^ x3 * y0) & EVERY_FOURTH_BIT << 3);
    }

    private static long bigEndian(byte[] bytes, int at) {
        return Long.reverseBytes(Words.longAt(bytes, at));
    }
}
