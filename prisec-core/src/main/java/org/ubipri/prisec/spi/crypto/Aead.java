package org.ubipri.prisec.spi.crypto;

import java.util.Arrays;

/**
 * One suite under one key. Not thread-safe. The caller must never seal twice with one nonce. Input and output may
 * overlap in any way.
 */
public abstract class Aead {
    private final int nonceBytes;
    private final int tagBytes;

    Aead(int nonceBytes, int tagBytes) {
        this.nonceBytes = nonceBytes;
        this.tagBytes = tagBytes;
    }

    /** Writes the ciphertext of {@code length} bytes, then the tag. */
    public final void seal(byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        seal(nonce, aad, aad.length, in, inOffset, length, out, outOffset);
    }

    /** The same, with only the first {@code aadBytes} as associated data. */
    public final void seal(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        check(nonce, aad, aadBytes);
        checkRange(in, inOffset, length, 0);
        checkRange(out, outOffset, length, tagBytes);
        if (in == out && outOffset > inOffset && outOffset - inOffset < length) {
            System.arraycopy(in, inOffset, out, outOffset, length);
            encrypt(nonce, aad, aadBytes, out, outOffset, length, out, outOffset);
        } else {
            encrypt(nonce, aad, aadBytes, in, inOffset, length, out, outOffset);
        }
    }

    /**
     * Opens {@code length} bytes of ciphertext, which their tag follows.
     *
     * @return whether the tag is right; if not, zeros stand where the plaintext would
     */
    public final boolean open(
            byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        return open(nonce, aad, aad.length, in, inOffset, length, out, outOffset);
    }

    /** The same, with only the first {@code aadBytes} as associated data. */
    public final boolean open(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        check(nonce, aad, aadBytes);
        checkRange(in, inOffset, length, tagBytes);
        checkRange(out, outOffset, length, 0);
        boolean right;
        if (in == out && outOffset > inOffset && outOffset - inOffset < length + tagBytes) {
            byte[] copy = Arrays.copyOfRange(in, inOffset, inOffset + length + tagBytes);
            right = decrypt(nonce, aad, aadBytes, copy, 0, length, out, outOffset);
        } else {
            right = decrypt(nonce, aad, aadBytes, in, inOffset, length, out, outOffset);
        }
        if (!right) {
            Arrays.fill(out, outOffset, outOffset + length, (byte) 0);
        }
        return right;
    }

    /** The ranges are valid, and the output never runs ahead of unread input, so working forwards is safe. */
    abstract void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    /** As {@link #encrypt}. What it has written by the time that it finds a wrong tag is wiped for it. */
    abstract boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    private void check(byte[] nonce, byte[] aad, int aadBytes) {
        if (nonce.length != nonceBytes) {
            throw new IllegalArgumentException("the nonce must have " + nonceBytes + " bytes, not " + nonce.length);
        }
        checkRange(aad, 0, aadBytes, 0);
    }

    /** Checked first, since an exception halfway would leave unverified plaintext behind. */
    private static void checkRange(byte[] bytes, int offset, int length, int tagBytes) {
        if (offset < 0 || length < 0 || (long) offset + length + tagBytes > bytes.length) {
            throw new IndexOutOfBoundsException(
                    ((long) length + tagBytes) + " bytes at " + offset + " do not fit in " + bytes.length);
        }
    }
}
