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
        return switch (suite) {
            case AES_128_GCM, AES_192_GCM, AES_256_GCM ->
                Platform.CURRENT.prefersProvider() && ProviderAesGcm.supports(key.bits())
                        ? new ProviderAesGcm(key)
                        : new Gcm(Platform.CURRENT.aes(bytes));
            case RC6_128_GCM, RC6_192_GCM, RC6_256_GCM -> new Gcm(new Rc6(bytes));
            case TWOFISH_128_GCM, TWOFISH_192_GCM, TWOFISH_256_GCM -> new Gcm(new Twofish(bytes));
            case SPECK128_128_GCM, SPECK128_192_GCM, SPECK128_256_GCM -> new Gcm(new Speck128(bytes));
            case LEA_128_GCM, LEA_192_GCM, LEA_256_GCM -> new Gcm(new Lea(bytes));
            case CHACHA20_POLY1305 -> Platform.CURRENT.chaCha20Poly1305(bytes);
            case AES_128_CCM_8, AES_192_CCM_8, AES_256_CCM_8 -> new Ccm8(Platform.CURRENT.aes(bytes));
            case SPECK128_128_CCM_8, SPECK128_192_CCM_8, SPECK128_256_CCM_8 -> new Ccm8(new Speck128(bytes));
            case ASCON_AEAD128 -> new Ascon128(bytes);
            case ACORN_128 -> new Acorn128(bytes);
        };
    }

    /** Whether this JVM's own AES and GHASH are in use. */
    public static boolean isOnFastPath() {
        return !(Platform.CURRENT.aes(new byte[16]) instanceof PortableAes);
    }

    public static int nonceBytes(Suite suite) {
        return switch (suite) {
            case ASCON_AEAD128, ACORN_128 -> 16;
            case AES_128_CCM_8, AES_192_CCM_8, AES_256_CCM_8 -> 13;
            case SPECK128_128_CCM_8, SPECK128_192_CCM_8, SPECK128_256_CCM_8 -> 13;
            default -> 12;
        };
    }
}
