package org.ubipri.prisec.spi.crypto;

import static java.lang.Long.rotateRight;

/** Ascon-AEAD128 (NIST SP 800-232). */
final class Ascon128 extends Aead {
    private static final int RATE = 16;
    private static final long IV = 0x00001000808c0001L;

    private final long key0;
    private final long key1;
    private long s0;
    private long s1;
    private long s2;
    private long s3;
    private long s4;

    Ascon128(byte[] key) {
        super(16, 16);
        key0 = Words.longAt(key, 0);
        key1 = Words.longAt(key, 8);
    }

    @Override
    void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        start(nonce, aad, aadBytes);
        crypt(in, inOffset, length, out, outOffset, true);
        Words.putLong(out, outOffset + length, s3 ^ key0);
        Words.putLong(out, outOffset + length + 8, s4 ^ key1);
    }

    @Override
    boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        start(nonce, aad, aadBytes);
        crypt(in, inOffset, length, out, outOffset, false);
        return Words.isTag(in, inOffset + length, s3 ^ key0, s4 ^ key1);
    }

    private void start(byte[] nonce, byte[] aad, int aadBytes) {
        s0 = IV;
        s1 = key0;
        s2 = key1;
        s3 = Words.longAt(nonce, 0);
        s4 = Words.longAt(nonce, 8);
        permute(12);
        s3 ^= key0;
        s4 ^= key1;
        for (int left = aadBytes; left >= 0 && aadBytes > 0; left -= RATE) {
            s0 ^= Words.partAt(aad, aadBytes - left, left) ^ padding(left);
            s1 ^= Words.partAt(aad, aadBytes - left + 8, left - 8) ^ padding(left - 8);
            permute(8);
        }
        s4 ^= 1L << 63;
    }

    private void crypt(byte[] in, int inOffset, int length, byte[] out, int outOffset, boolean sealing) {
        int done = 0;
        for (; length - done >= RATE; done += RATE) {
            long first = Words.longAt(in, inOffset + done);
            long second = Words.longAt(in, inOffset + done + 8);
            Words.putLong(out, outOffset + done, s0 ^ first);
            Words.putLong(out, outOffset + done + 8, s1 ^ second);
            s0 = sealing ? s0 ^ first : first;
            s1 = sealing ? s1 ^ second : second;
            permute(8);
        }
        int left = length - done;
        s0 ^= cryptLast(s0, in, inOffset + done, left, out, outOffset + done, sealing);
        s1 ^= cryptLast(s1, in, inOffset + done + 8, left - 8, out, outOffset + done + 8, sealing);
        s2 ^= key0;
        s3 ^= key1;
        permute(12);
    }

    /** Crypts one word of the last block, and returns its padded plaintext. */
    private static long cryptLast(long state, byte[] in, int from, int left, byte[] out, int to, boolean sealing) {
        long input = Words.partAt(in, from, left);
        Words.putPart(out, to, left, state ^ input);
        return (sealing ? input : Words.partAt(out, to, left)) ^ padding(left);
    }

    /** The one bit after the data, if that ends within this word. */
    private static long padding(int left) {
        return left >= 0 && left < 8 ? 1L << (8 * left) : 0;
    }

    private void permute(int rounds) {
        long a = s0;
        long b = s1;
        long c = s2;
        long d = s3;
        long e = s4;
        // The round constants fall by 15 each round, and the last is 0x4b.
        for (int constant = 0x3c + 15 * rounds; constant > 0x3c; constant -= 15) {
            a ^= e;
            e ^= d;
            c ^= b ^ constant;
            long v = a ^ (~b & c);
            long w = b ^ (~c & d);
            long x = c ^ (~d & e);
            long y = d ^ (~e & a);
            long z = e ^ (~a & b);
            w ^= v;
            v ^= z;
            y ^= x;
            a = v ^ rotateRight(v, 19) ^ rotateRight(v, 28);
            b = w ^ rotateRight(w, 61) ^ rotateRight(w, 39);
            c = ~x ^ rotateRight(x, 1) ^ rotateRight(x, 6);
            d = y ^ rotateRight(y, 10) ^ rotateRight(y, 17);
            e = z ^ rotateRight(z, 7) ^ rotateRight(z, 41);
        }
        s0 = a;
        s1 = b;
        s2 = c;
        s3 = d;
        s4 = e;
    }
}
