package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** Tells apart two keys with one id, as a database that went back in time issues them. */
public final class KeyFingerprint {
    private static final byte[] LABEL = "prisec key check 1".getBytes(US_ASCII);

    private KeyFingerprint() {}

    /** The first 64 bits of the SHA-256 of a label and the key. */
    public static long of(KeyMaterial key) {
        SHA256Digest digest = new SHA256Digest();
        byte[] material = key.exposeBytes();
        digest.update(LABEL, 0, LABEL.length);
        digest.update(material, 0, material.length);
        byte[] hash = new byte[digest.getDigestSize()];
        digest.doFinal(hash, 0);
        return ByteBuffer.wrap(hash).getLong();
    }

    /** The part of a fingerprint that a renewal carries. */
    public static long check(long fingerprint) {
        return fingerprint >>> Integer.SIZE;
    }
}
