package org.ubipri.prisec.spi.crypto;

/** The AEAD of RFC 8439. It decrypts only after the tag. */
class ChaCha20Poly1305 extends Aead {
    final ChaCha20 cipher;
    private final Poly1305 mac = new Poly1305();
    private final byte[] tag = new byte[16];

    ChaCha20Poly1305(byte[] key) {
        super(12, 16);
        cipher = new ChaCha20(key);
    }

    @Override
    void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        mac.start(cipher.start(nonce, length));
        cipher.crypt(in, inOffset, length, out, outOffset);
        authenticate(aad, aadBytes, out, outOffset, length);
        mac.finish(out, outOffset + length);
    }

    @Override
    boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        mac.start(cipher.start(nonce, length));
        authenticate(aad, aadBytes, in, inOffset, length);
        mac.finish(tag, 0);
        if (!Words.isTag(in, inOffset + length, Words.longAt(tag, 0), Words.longAt(tag, 8))) {
            return false;
        }
        cipher.crypt(in, inOffset, length, out, outOffset);
        return true;
    }

    private void authenticate(byte[] aad, int aadBytes, byte[] ciphertext, int offset, int length) {
        mac.absorbPadded(aad, 0, aadBytes);
        mac.absorbPadded(ciphertext, offset, length);
        mac.absorbWords(aadBytes, length);
    }
}
