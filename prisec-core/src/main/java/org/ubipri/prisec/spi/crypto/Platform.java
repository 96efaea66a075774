package org.ubipri.prisec.spi.crypto;

/** Makes the portable AES, GHASH and ChaCha20-Poly1305. {@code JdkPlatform} overrides it where it can be loaded. */
class Platform {

    static final Platform CURRENT = FastPath.load("JdkPlatform", Platform.class, new Platform());

    Ghash ghash(byte[] hashKey) {
        return new PortableGhash(hashKey);
    }

    BlockCipher aes(byte[] key) {
        return new PortableAes(key);
    }

    Aead chaCha20Poly1305(byte[] key) {
        return new ChaCha20Poly1305(key);
    }

    /** Whether the provider's AES-GCM is likely to beat {@link Gcm} over {@link #aes} and {@link #ghash}. */
    boolean prefersProvider() {
        return true;
    }
}
