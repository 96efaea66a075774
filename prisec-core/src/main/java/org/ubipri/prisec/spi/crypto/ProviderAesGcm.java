package org.ubipri.prisec.spi.crypto;

import java.security.GeneralSecurityException;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-GCM from the platform's own provider, the only public way from Java to the processor's AES instructions. */
final class ProviderAesGcm extends Aead {
    private static final int TAG_BYTES = 16;

    // Android's provider has refused 192-bit keys in some releases, so each size is tried.
    private static final boolean[] WORKS_BY_KEY_SIZE = {works(128), works(192), works(256)};

    private final SecretKeySpec key;
    private final Cipher cipher;

    ProviderAesGcm(KeyMaterial key) {
        super(12, TAG_BYTES);
        this.key = new SecretKeySpec(key.exposeBytes(), "AES");
        try {
            this.cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this platform has no AES-GCM", e);
        }
    }

    static boolean supports(int keyBits) {
        return WORKS_BY_KEY_SIZE[(keyBits - 128) / 64];
    }

    private static boolean works(int keyBits) {
        try {
            Aead aead = new ProviderAesGcm(KeyMaterial.random(keyBits));
            byte[] nonce = new byte[12];
            byte[] tag = new byte[TAG_BYTES];
            aead.seal(nonce, new byte[] {1}, tag, 0, 0, tag, 0);
            // Early Android providers could lose the associated data without a word.
            return aead.open(nonce, new byte[] {1}, tag, 0, 0, new byte[0], 0)
                    && !aead.open(nonce, new byte[] {2}, tag, 0, 0, new byte[0], 0);
        } catch (RuntimeException e) {
            return false;
        }
    }

    @Override
    void encrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        try {
            start(Cipher.ENCRYPT_MODE, nonce, aad, aadBytes);
            cipher.doFinal(in, inOffset, length, out, outOffset);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM could not seal", e);
        }
    }

    @Override
    boolean decrypt(
            byte[] nonce, byte[] aad, int aadBytes, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        try {
            start(Cipher.DECRYPT_MODE, nonce, aad, aadBytes);
            if (outOffset + length == out.length
                    || cipher.getProvider().getName().equals("SunJCE")) {
                cipher.doFinal(in, inOffset, length + TAG_BYTES, out, outOffset);
            } else {
                // On a wrong tag, Android's provider wipes its output to the end of the array.
                byte[] plaintext = new byte[length];
                cipher.doFinal(in, inOffset, length + TAG_BYTES, plaintext, 0);
                System.arraycopy(plaintext, 0, out, outOffset, length);
            }
            return true;
        } catch (BadPaddingException e) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM could not open", e);
        }
    }

    private void start(int mode, byte[] nonce, byte[] aad, int aadBytes) throws GeneralSecurityException {
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * 8, nonce));
        cipher.updateAAD(aad, 0, aadBytes);
    }
}
