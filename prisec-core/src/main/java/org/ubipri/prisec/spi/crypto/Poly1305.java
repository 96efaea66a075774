package org.ubipri.prisec.spi.crypto;

/**
 * The Poly1305 authenticator (RFC 8439), for input padded to whole blocks as the AEAD pads it. Numbers are limbs of 32
 * bits in unsigned longs: the key's clamping keeps its limbs below 2^28, which leaves just room for a sum of products.
 */
final class Poly1305 {
    private static final int BLOCK = 16;
    private static final long LIMB = 0xffff_ffffL;

    private final long[] r = new long[4];
    private final long[] pad = new long[4];
    private final long[] h = new long[5];
    private final byte[] last = new byte[BLOCK];

    /** Takes the first 32 bytes as the key of one message. */
    void start(byte[] key) {
        for (int i = 0; i < 4; i++) {
            r[i] = Words.intAt(key, 4 * i) & (i == 0 ? 0x0fff_ffff : 0x0fff_fffc);
            pad[i] = Words.intAt(key, 16 + 4 * i) & LIMB;
            h[i] = 0;
        }
        h[4] = 0;
    }

    void absorbPadded(byte[] bytes, int offset, int length) {
        int rest = length % BLOCK;
        int end = offset + length - rest;
        absorb(bytes, offset, end);
        if (rest > 0) {
            absorbWords(Words.partAt(bytes, end, rest), Words.partAt(bytes, end + 8, rest - 8));
        }
    }

    void absorbWords(long low, long high) {
        Words.putLong(last, 0, low);
        Words.putLong(last, 8, high);
        absorb(last, 0, BLOCK);
    }

    private void absorb(byte[] bytes, int start, int end) {
        long r0 = r[0];
        long r1 = r[1];
        long r2 = r[2];
        long r3 = r[3];
        // 2^130 is 5 in this field, so what passes 2^128 comes round times 5/4. Clamping makes that exact.
        long s1 = r1 + (r1 >>> 2);
        long s2 = r2 + (r2 >>> 2);
        long s3 = r3 + (r3 >>> 2);
        long h0 = h[0];
        long h1 = h[1];
        long h2 = h[2];
        long h3 = h[3];
        long h4 = h[4];
        for (int at = start; at < end; at += BLOCK) {
            h0 += Words.intAt(bytes, at) & LIMB;
            h1 += Words.intAt(bytes, at + 4) & LIMB;
            h2 += Words.intAt(bytes, at + 8) & LIMB;
            h3 += Words.intAt(bytes, at + 12) & LIMB;
            h4 += 1;

            // Here h0 < 3.3 * 2^32, h1 to h3 < 3 * 2^32 and h4 <= 4, so every sum is below 15 * 2^60.
            long d0 = h0 * r0 + h1 * s3 + h2 * s2 + h3 * s1;
            long d1 = h0 * r1 + h1 * r0 + h2 * s3 + h3 * s2 + h4 * s1;
            long d2 = h0 * r2 + h1 * r1 + h2 * r0 + h3 * s3 + h4 * s2;
            long d3 = h0 * r3 + h1 * r2 + h2 * r1 + h3 * r0 + h4 * s3;
            long d4 = h4 * r0 + (d3 >>> 32);

            // Each carry moves one limb and no further, so that none waits for another.
            h0 = (d0 & LIMB) + 5 * (d4 >>> 2);
            h1 = (d1 & LIMB) + (d0 >>> 32);
            h2 = (d2 & LIMB) + (d1 >>> 32);
            h3 = (d3 & LIMB) + (d2 >>> 32);
            h4 = d4 & 3;
        }
        h[0] = h0;
        h[1] = h1;
        h[2] = h2;
        h[3] = h3;
        h[4] = h4;
    }

    void finish(byte[] tag, int offset) {
        // h is below 2p. It reaches p = 2^130 - 5 exactly when h + 5 reaches 2^130, and then h - p ends as h + 5 does.
        long carry = 5;
        for (int i = 0; i < 4; i++) {
            carry = (carry + h[i]) >>> 32;
        }
        carry = 5 * ((carry + h[4]) >>> 2);
        for (int i = 0; i < 4; i++) {
            carry += h[i] + pad[i];
            Words.putInt(tag, offset + 4 * i, (int) carry);
            carry >>>= 32;
        }
    }
}
