package org.ubipri.prisec.spi.crypto;

import java.security.MessageDigest;
import java.security.SecureRandom;
import org.bouncycastle.util.encoders.Hex;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;

/** Secret bytes that never print. Searching for "expose" finds every place where they leave. */
public final class KeyMaterial {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] bytes;

    private KeyMaterial(byte[] bytes) {
        this.bytes = bytes;
    }

    public static KeyMaterial copyOf(byte[] bytes) {
        return new KeyMaterial(bytes.clone());
    }

    public static KeyMaterial random(int bits) {
        byte[] bytes = new byte[bits / 8];
        RANDOM.nextBytes(bytes);
        return new KeyMaterial(bytes);
    }

    /** Reads a key of exactly {@code bits}; the error never quotes what it was given. */
    public static KeyMaterial parseHex(String hex, int bits) {
        String digits = Text.trim(hex);
        if (digits.length() != bits / 4) {
            throw new InvalidInputException("expected " + bits / 4 + " hex digits, but found " + digits.length());
        }
        if (!digits.matches("[0-9a-fA-F]*")) {
            throw new InvalidInputException("expected only the hex digits 0-9 and a-f");
        }
        return new KeyMaterial(Hex.decodeStrict(digits));
    }

    public int bits() {
        return bytes.length * 8;
    }

    public byte[] exposeBytes() {
        return bytes.clone();
    }

    public String exposeHex() {
        return Hex.toHexString(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyMaterial key && MessageDigest.isEqual(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return bytes.length;
    }

    @Override
    public String toString() {
        return "(" + bits() + "-bit secret)";
    }
}
