package org.ubipri.prisec.gateway.storage.masterkey;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/**
 * Wraps stored keys with AES-256-GCM: a format byte, a random nonce, ciphertext and tag. The associated data names the
 * key's place, so a wrapped key that is copied to another row does not open.
 */
public final class MasterKey {
    static final int BITS = 256;

    private static final byte FORMAT = 1;
    private static final int NONCE_BYTES = 12;
    private static final int HEADER_BYTES = 1 + NONCE_BYTES;
    private static final int TAG_BYTES = 16;
    private static final String CHECK = "master key check";
    private static final String HMAC = "HmacSHA256";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretKeySpec key;

    /** Kept, since finding one and expanding the key take longer than a wrapping. */
    private @Nullable Cipher cipher;

    MasterKey(KeyMaterial material) {
        this.key = new SecretKeySpec(material.exposeBytes(), "AES");
    }

    public synchronized byte[] wrap(KeyMaterial material, String place) {
        byte[] plain = material.exposeBytes();
        byte[] wrapped = new byte[HEADER_BYTES + plain.length + TAG_BYTES];
        RANDOM.nextBytes(wrapped);
        wrapped[0] = FORMAT;
        try {
            cipher(Cipher.ENCRYPT_MODE, wrapped, place).doFinal(plain, 0, plain.length, wrapped, HEADER_BYTES);
            return wrapped;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java cannot do AES-256-GCM", e);
        }
    }

    public KeyMaterial unwrap(byte[] wrapped, String place) {
        return tryUnwrap(wrapped, place)
                .orElseThrow(() -> new StoreException("the stored " + place + " was altered or moved"));
    }

    public byte[] checkValue() {
        return wrap(KeyMaterial.copyOf(new byte[] {1}), CHECK);
    }

    /** Releases whose audit trail had no chains wrapped an empty value. */
    public boolean isFromBeforeChains(byte[] checkValue) {
        return tryUnwrap(checkValue, CHECK).filter(value -> value.bits() == 0).isPresent();
    }

    /** Under a key of its own that is derived from this one. */
    public Mac backupMac() {
        return hmac(derive("prisec backup 1"));
    }

    /** A key for one purpose, which tells nothing of this one. */
    public KeyMaterial derive(String purpose) {
        return KeyMaterial.copyOf(hmac(KeyMaterial.copyOf(key.getEncoded())).doFinal(purpose.getBytes(UTF_8)));
    }

    public static Mac hmac(KeyMaterial material) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(material.exposeBytes(), HMAC));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java cannot do " + HMAC, e);
        }
    }

    public boolean matches(byte[] checkValue) {
        return tryUnwrap(checkValue, CHECK).isPresent();
    }

    public synchronized Optional<KeyMaterial> tryUnwrap(byte[] wrapped, String place) {
        if (wrapped.length < HEADER_BYTES + TAG_BYTES || wrapped[0] != FORMAT) {
            return Optional.empty();
        }
        try {
            return Optional.of(KeyMaterial.copyOf(cipher(Cipher.DECRYPT_MODE, wrapped, place)
                    .doFinal(wrapped, HEADER_BYTES, wrapped.length - HEADER_BYTES)));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    private Cipher cipher(int mode, byte[] wrapped, String place) throws GeneralSecurityException {
        if (cipher == null) {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        }
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * 8, wrapped, 1, NONCE_BYTES));
        cipher.updateAAD(place.getBytes(UTF_8));
        return cipher;
    }
}
