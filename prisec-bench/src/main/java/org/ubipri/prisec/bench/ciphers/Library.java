package org.ubipri.prisec.bench.ciphers;

import org.ubipri.prisec.suite.Suite;

enum Library {
    PRISEC("PRISEC"),
    NEWEST("PRISEC newest JDK"),
    PORTABLE("PRISEC portable"),
    CRYPTOPP("Crypto++"),
    OPENSSL("OpenSSL"),
    JDK("JDK"),
    TINK("Tink"),
    BOUNCY_CASTLE("Bouncy Castle");

    private final String title;

    Library(String title) {
        this.title = title;
    }

    /** A suite's name without its key size, such as AES-GCM. */
    static String cipherOf(Suite suite) {
        return suite.toString().replaceFirst("-(128|192|256)-", "-");
    }

    boolean isNative() {
        return this == CRYPTOPP || this == OPENSSL;
    }

    boolean has(Suite suite) {
        return switch (this) {
            case PRISEC, PORTABLE -> true;
            case BOUNCY_CASTLE -> suite != Suite.ACORN_128;
            case CRYPTOPP -> suite != Suite.ACORN_128 && suite != Suite.ASCON_AEAD128;
            case NEWEST, OPENSSL, JDK -> cipherOf(suite).equals("AES-GCM") || suite == Suite.CHACHA20_POLY1305;
            case TINK -> JDK.has(suite) && suite.keyBits() != 192;
        };
    }

    @Override
    public String toString() {
        return title;
    }
}
