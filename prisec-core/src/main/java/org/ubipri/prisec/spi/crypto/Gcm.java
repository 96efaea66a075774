package org.ubipri.prisec.spi.crypto;

import static org.ubipri.prisec.spi.crypto.BlockCipher.BLOCK;

import java.util.Arrays;

/** Galois/Counter Mode (NIST SP 800-38D) with a 12-byte nonce and a 16-byte tag. It decrypts only after the tag. */
final class Gcm extends Aead {
    private final BlockCipher cipher;
    private final Ghash ghash;
    private final byte[] pair = new byte[2 * BLOCK];

    Gcm(BlockCipher cipher) {
        this(cipher, Platform.CURRENT.ghash(hashKey(cipher)));
    }

    Gcm(BlockCipher cipher, Ghash ghash) {
        super(12, BLOCK);
        this.cipher = cipher;
        this.ghash = ghash;
    }

    static byte[] hashKey(BlockCipher cipher) {
        byte[] zeros = new byte[2 * BLOCK];
        cipher.encryptPair(zeros);
        return Arrays.copyOf(zeros, BLOCK);
    }

    @Override
    void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        encryptCounters(nonce, 1);
        long firstMask = Words.longAt(pair, 0);
        long secondMask = Words.longAt(pair, 8);
        crypt(nonce, in, inOffset, length, out, outOffset);
        ghash.hash(aad, aadBytes, out, outOffset, length);
        Words.putLong(out, outOffset + length, firstMask ^ Long.reverseBytes(ghash.state[0]));
        Words.putLong(out, outOffset + length + 8, secondMask ^ Long.reverseBytes(ghash.state[1]));
    }

    @Override
    boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        encryptCounters(nonce, 1);
        ghash.hash(aad, aadBytes, in, inOffset, length);
        long first = Words.longAt(pair, 0) ^ Long.reverseBytes(ghash.state[0]);
        long second = Words.longAt(pair, 8) ^ Long.reverseBytes(ghash.state[1]);
        if (!Words.isTag(in, inOffset + length, first, second)) {
            return false;
        }
        crypt(nonce, in, inOffset, length, out, outOffset);
        return true;
    }

    /** The first block's keystream came with the tag's mask, so a short message costs a single pair. */
    private void crypt(byte[] nonce, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        Words.xorBlock(pair, BLOCK, in, inOffset, length, out, outOffset);
        if (length > BLOCK) {
            cryptRest(nonce, in, inOffset, length, out, outOffset);
        }
    }

    private void cryptRest(byte[] nonce, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        int done = BLOCK;
        int taken;
        do {
            int blocks = (length - done) / BLOCK;
            taken = cipher.counterMode(nonce, 2 + done / BLOCK, in, inOffset + done, blocks, out, outOffset + done);
            done += BLOCK * taken;
        } while (taken > 0);
        for (int left = length - done; left > 0; left -= 2 * BLOCK) {
            int from = inOffset + length - left;
            int to = outOffset + length - left;
            encryptCounters(nonce, 2 + (length - left) / BLOCK);
            Words.xorBlock(pair, 0, in, from, left, out, to);
            Words.xorBlock(pair, BLOCK, in, from + BLOCK, left - BLOCK, out, to + BLOCK);
        }
    }

    private void encryptCounters(byte[] nonce, int counter) {
        long start = Words.longAt(nonce, 0);
        int end = Words.intAt(nonce, 8);
        Words.putLong(pair, 0, start);
        Words.putLong(pair, 8, Words.join(end, Integer.reverseBytes(counter)));
        Words.putLong(pair, 16, start);
        Words.putLong(pair, 24, Words.join(end, Integer.reverseBytes(counter + 1)));
        cipher.encryptPair(pair);
    }
}
