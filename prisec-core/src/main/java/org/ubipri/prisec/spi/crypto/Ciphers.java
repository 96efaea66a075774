package org.ubipri.prisec.spi.crypto;

import org.ubipri.prisec.suite.Suite;

/** Says which code runs each suite. */
public final class Ciphers {
    private Ciphers() {}

    public static Aead create(Suite suite, KeyMaterial key) {
        if (key.bits() != suite.keyBits()) {
            throw new IllegalArgumentException(suite + " needs a " + suite.keyBits() + "-bit key, not " + key);
        }
        byte[] bytes = key.exposeBytes();
        // A switch over the suites would add a class of a kilobyte to the jar.
        if (suite == Suite.CHACHA20_POLY1305) {
            return Platform.CURRENT.chaCha20Poly1305(bytes);
        } else if (suite == Suite.ASCON_AEAD128) {
            return new Ascon128(bytes);
        } else if (suite == Suite.ACORN_128) {
            return new Acorn128(bytes);
        } else if (uses(suite, "CCM")) {
            return new Ccm8(blockCipher(suite, bytes));
        } else if (uses(suite, "AES") && Platform.CURRENT.prefersProvider() && ProviderAesGcm.supports(key.bits())) {
            return new ProviderAesGcm(key);
        }
        return new Gcm(blockCipher(suite, bytes));
    }

    /** Whether this JVM's own AES and GHASH are in use. */
    public static boolean isOnFastPath() {
        return !(Platform.CURRENT.aes(new byte[16]) instanceof PortableAes);
    }

    public static int nonceBytes(Suite suite) {
        if (suite == Suite.ASCON_AEAD128 || suite == Suite.ACORN_128) {
            return 16;
        }
        return uses(suite, "CCM") ? 13 : 12;
    }

    private static BlockCipher blockCipher(Suite suite, byte[] key) {
        if (uses(suite, "RC6")) {
            return new Rc6(key);
        } else if (uses(suite, "TWOFISH")) {
            return new Twofish(key);
        } else if (uses(suite, "SPECK")) {
            return new Speck128(key);
        }
        return uses(suite, "LEA") ? new Lea(key) : Platform.CURRENT.aes(key);
    }

    private static boolean uses(Suite suite, String cipherOrMode) {
        return suite.name().contains(cipherOrMode);
    }
}
