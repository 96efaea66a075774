package org.ubipri.prisec.spi.crypto;

/**
 * ACORN-128, version 3 (Hongjun Wu, CAESAR). The specification steps a 293-bit register one bit at a time. No bit that
 * is fed back is read again within 32 steps, so this takes up to 32 steps at once.
 */
final class Acorn128 extends Aead {
    private static final int TAG_BYTES = 16;
    private static final int ON = -1;
    private static final int OFF = 0;

    private final int[] key;
    private final byte[] tag = new byte[TAG_BYTES];

    // The register in seven pieces, each named for the position of its lowest bit.
    private long s0;
    private long s61;
    private long s107;
    private long s154;
    private long s193;
    private long s230;
    private long s289;

    Acorn128(byte[] key) {
        super(16, TAG_BYTES);
        this.key = Words.ints(key);
    }

    @Override
    void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        start(nonce, aad, aadBytes);
        crypt(in, inOffset, length, out, outOffset, OFF);
        finish(out, outOffset + length);
    }

    @Override
    boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        start(nonce, aad, aadBytes);
        crypt(in, inOffset, length, out, outOffset, ON);
        finish(tag, 0);
        return Words.isTag(in, inOffset + length, Words.longAt(tag, 0), Words.longAt(tag, 8));
    }

    private void start(byte[] nonce, byte[] aad, int aadBytes) {
        s0 = s61 = s107 = s154 = s193 = s230 = s289 = 0;
        for (int word : key) {
            step(32, word, ON, ON, OFF);
        }
        for (int at = 0; at < 16; at += 4) {
            step(32, Words.intAt(nonce, at), ON, ON, OFF);
        }
        for (int word = 0; word < 48; word++) {
            step(32, key[word % 4] ^ (word == 0 ? 1 : 0), ON, ON, OFF);
        }
        for (int at = 0; at < aadBytes; at += 4) {
            int count = Math.min(4, aadBytes - at);
            step(8 * count, (int) Words.partAt(aad, at, count), ON, ON, OFF);
        }
        pad(ON);
    }

    private void crypt(byte[] in, int inOffset, int length, byte[] out, int outOffset, int opening) {
        int done = 0;
        for (; done + 4 <= length; done += 4) {
            int word = Words.intAt(in, inOffset + done);
            Words.putInt(out, outOffset + done, step(32, word, ON, OFF, opening));
        }
        for (; done < length; done++) {
            out[outOffset + done] = (byte) step(8, in[inOffset + done], ON, OFF, opening);
        }
    }

    private void finish(byte[] out, int offset) {
        pad(OFF);
        for (int word = 0; word < 20; word++) {
            step(32, 0, ON, ON, OFF);
        }
        for (int at = 0; at < TAG_BYTES; at += 4) {
            Words.putInt(out, offset + at, step(32, 0, ON, ON, OFF));
        }
    }

    /** A one and 255 zeros, which part the associated data from the message and the message from the tag. */
    private void pad(int cb) {
        for (int word = 0; word < 8; word++) {
            step(32, word == 0 ? 1 : 0, word < 4 ? ON : OFF, cb, OFF);
        }
    }

    /**
     * Takes {@code bits} steps, and returns the input combined with the keystream. {@code ca} and {@code cb} are the
     * specification's control bits as masks; {@code opening} is a mask too, set when the input is ciphertext.
     */
    private int step(int bits, int input, int ca, int cb, int opening) {
        long mask = (1L << bits) - 1;
        long s12 = s0 >>> 12;
        long s23 = s0 >>> 23;
        long s66 = s61 >>> 5;
        long s111 = s107 >>> 4;
        long s160 = s154 >>> 6;
        long s196 = s193 >>> 3;
        long s235 = s230 >>> 5;
        long s244 = s230 >>> 14;

        s289 ^= (s235 ^ s230) & mask;
        s230 ^= (s196 ^ s193) & mask;
        s193 ^= (s160 ^ s154) & mask;
        s154 ^= (s111 ^ s107) & mask;
        s107 ^= (s66 ^ s61) & mask;
        s61 ^= (s23 ^ s0) & mask;

        long keystream = s12 ^ s154 ^ majority(s235, s61, s193) ^ ((s230 & s111) ^ (~s230 & s66));
        long feedback = s0 ^ ~s107 ^ majority(s244, s23, s160) ^ (ca & s196) ^ (cb & keystream);
        long plaintext = input ^ (opening & keystream);
        s289 ^= ((feedback ^ plaintext) & mask) << 4;
        shift(bits, mask);
        return (int) (input ^ keystream);
    }

    /** Apart from {@link #step}, so that each is small enough to be inlined and have its constants folded. */
    private void shift(int bits, long mask) {
        s0 = (s0 >>> bits) | ((s61 & mask) << (61 - bits));
        s61 = (s61 >>> bits) | ((s107 & mask) << (46 - bits));
        s107 = (s107 >>> bits) | ((s154 & mask) << (47 - bits));
        s154 = (s154 >>> bits) | ((s193 & mask) << (39 - bits));
        s193 = (s193 >>> bits) | ((s230 & mask) << (37 - bits));
        s230 = (s230 >>> bits) | ((s289 & mask) << (59 - bits));
        s289 >>>= bits;
    }

    private static long majority(long x, long y, long z) {
        return (x & y) | (z & (x | y));
    }
}
