package org.ubipri.prisec.keys.spi.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** Passwords that PRISEC makes itself. They are too random to guess, so a fast hash is enough to store them. */
public final class Passwords {
    private Passwords() {}

    /** 128 bits in 32 characters, short enough for a small MQTT client's CONNECT packet. */
    public static String random() {
        return KeyMaterial.random(128).exposeHex();
    }

    public static byte[] hash(String password) {
        byte[] text = password.getBytes(UTF_8);
        SHA256Digest digest = new SHA256Digest();
        digest.update(text, 0, text.length);
        byte[] hash = new byte[digest.getDigestSize()];
        digest.doFinal(hash, 0);
        return hash;
    }

    public static boolean matches(String password, byte[] hash) {
        return MessageDigest.isEqual(hash(password), hash);
    }
}
