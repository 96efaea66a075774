package org.ubipri.prisec.spi.crypto;

import static org.ubipri.prisec.spi.crypto.BlockCipher.BLOCK;

/**
 * CCM (NIST SP 800-38C) with a 13-byte nonce and an 8-byte tag. The MAC is a chain that cannot be batched, so each of
 * its links is paired with the counter block that will be needed next.
 */
final class Ccm8 extends Aead {
    private static final int MAX_BYTES = 0xffff;
    private static final int LONG_AAD_BYTES = 0xff00;

    // A block's first byte: the length takes two bytes, the tag eight, and there is associated data.
    private static final int COUNTER_FLAGS = 0x01;
    private static final int MAC_FLAGS = 0x19;
    private static final int HAS_AAD = 0x40;

    private final BlockCipher cipher;

    /** The MAC so far, then a block of keystream. */
    private final byte[] pair = new byte[2 * BLOCK];

    // The two words of counter block 0.
    private long counterStart;
    private long counterEnd;

    Ccm8(BlockCipher cipher) {
        super(13, 8);
        this.cipher = cipher;
    }

    @Override
    void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        start(nonce, aad, aadBytes, length);
        Words.putLong(out, outOffset + length, crypt(in, inOffset, length, out, outOffset, true));
    }

    @Override
    boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        start(nonce, aad, aadBytes, length);
        return crypt(in, inOffset, length, out, outOffset, false) == Words.longAt(in, inOffset + length);
    }

    private void start(byte[] nonce, byte[] aad, int aadBytes, int length) {
        if (length > MAX_BYTES) {
            throw new IllegalArgumentException("CCM seals at most " + MAX_BYTES + " bytes");
        }
        counterStart = Words.longAt(nonce, 0) << 8 | COUNTER_FLAGS;
        counterEnd = Words.longAt(nonce, 5) >>> 16;
        int next = Math.min(length, 1);
        Words.putLong(pair, 0, 0);
        Words.putLong(pair, 8, 0);
        step(counterStart | MAC_FLAGS | (aadBytes > 0 ? HAS_AAD : 0), endingIn(length), next);
        if (aadBytes == 0) {
            return;
        }
        // The associated data follows its own length, in two bytes or in six.
        long size = Integer.reverseBytes(aadBytes) & 0xffff_ffffL;
        int done = aadBytes < LONG_AAD_BYTES ? 6 : 2;
        long prefix = aadBytes < LONG_AAD_BYTES ? size >>> 16 : size << 16 | 0xfeff;
        step(
                prefix | Words.partAt(aad, 0, aadBytes) << (64 - 8 * done),
                Words.partAt(aad, done, aadBytes - done),
                next);
        for (done += 8; done < aadBytes; done += BLOCK) {
            step(Words.partAt(aad, done, aadBytes - done), Words.partAt(aad, done + 8, aadBytes - done - 8), next);
        }
    }

    /** Returns the tag. */
    private long crypt(byte[] in, int inOffset, int length, byte[] out, int outOffset, boolean sealing) {
        for (int done = 0; done < length; done += BLOCK) {
            int left = length - done;
            long first = Words.partAt(in, inOffset + done, left);
            long second = Words.partAt(in, inOffset + done + 8, left - 8);
            long firstOut = first ^ Words.partAt(pair, BLOCK, left);
            long secondOut = second ^ Words.partAt(pair, BLOCK + 8, left - 8);
            Words.putPart(out, outOffset + done, left, firstOut);
            Words.putPart(out, outOffset + done + 8, left - 8, secondOut);
            step(sealing ? first : firstOut, sealing ? second : secondOut, left > BLOCK ? done / BLOCK + 2 : 0);
        }
        return Words.longAt(pair, 0) ^ Words.longAt(pair, BLOCK);
    }

    /** Adds a block to the MAC, and makes the keystream of a counter: that of the next block, or 0 for the tag. */
    private void step(long first, long second, int counter) {
        Words.putLong(pair, 0, Words.longAt(pair, 0) ^ first);
        Words.putLong(pair, 8, Words.longAt(pair, 8) ^ second);
        Words.putLong(pair, BLOCK, counterStart);
        Words.putLong(pair, BLOCK + 8, endingIn(counter));
        cipher.encryptPair(pair);
    }

    private long endingIn(int number) {
        return counterEnd | Long.reverseBytes(number);
    }
}
