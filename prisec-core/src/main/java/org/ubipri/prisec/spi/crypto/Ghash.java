package org.ubipri.prisec.spi.crypto;

import static org.ubipri.prisec.spi.crypto.BlockCipher.BLOCK;

/** GCM's hash under one hash key (NIST SP 800-38D). Subclasses supply the field arithmetic. */
abstract class Ghash {
    /** The running hash as two big-endian words. */
    final long[] state;

    private final byte[] last = new byte[2 * BLOCK];

    Ghash(long[] state) {
        this.state = state;
    }

    /** Leaves the hash of a whole message in {@link #state}. */
    final void hash(byte[] aad, int aadBytes, byte[] ciphertext, int offset, int length) {
        state[0] = 0;
        state[1] = 0;
        if (aadBytes >= BLOCK) {
            absorb(aad, 0, aadBytes / BLOCK);
        }
        if (padLast(aad, 0, aadBytes)) {
            absorb(last, 0, 1);
        }
        if (length >= BLOCK) {
            absorbCiphertext(ciphertext, offset, length / BLOCK);
        }
        Words.putLong(last, BLOCK, Long.reverseBytes(8L * aadBytes));
        Words.putLong(last, BLOCK + 8, Long.reverseBytes(8L * length));
        if (padLast(ciphertext, offset, length)) {
            absorb(last, 0, 2);
        } else {
            absorb(last, BLOCK, 1);
        }
    }

    abstract void absorb(byte[] bytes, int offset, int blocks);

    /** The same for bytes that an attacker sees anyway. */
    void absorbCiphertext(byte[] bytes, int offset, int blocks) {
        absorb(bytes, offset, blocks);
    }

    private boolean padLast(byte[] bytes, int offset, int length) {
        int rest = length % BLOCK;
        if (rest == 0) {
            return false;
        }
        int at = offset + length - rest;
        Words.putLong(last, 0, Words.partAt(bytes, at, rest));
        Words.putLong(last, 8, Words.partAt(bytes, at + 8, rest - 8));
        return true;
    }
}
