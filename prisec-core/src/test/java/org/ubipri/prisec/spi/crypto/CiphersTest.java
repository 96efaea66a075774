package org.ubipri.prisec.spi.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.suite.Suite;

@Tag("ciphers")
class CiphersTest {
    private static final byte[] HEADER = {1, 2, 3};

    @ParameterizedTest
    @EnumSource(Suite.class)
    void aWrongTagLeavesNoPlaintextAndAffectsNoLaterMessage(Suite suite) {
        KeyMaterial key = KeyMaterial.random(suite.keyBits());
        Aead opener = Ciphers.create(suite, key);
        byte[] plaintext = new byte[200];
        Arrays.fill(plaintext, (byte) 'x');
        byte[] sealed = seal(suite, key, plaintext);
        byte[] opened = new byte[plaintext.length];

        for (int place : new int[] {0, plaintext.length - 1, sealed.length - 1}) {
            sealed[place] ^= 1;
            assertThat(opener.open(nonce(suite), HEADER, sealed, 0, opened.length, opened, 0))
                    .isFalse();
            assertThat(opened).containsOnly(0);
            sealed[place] ^= 1;
        }

        assertThat(opener.open(nonce(suite), HEADER, sealed, 0, opened.length, opened, 0))
                .isTrue();
        assertThat(opened).isEqualTo(plaintext);
    }

    @ParameterizedTest
    @EnumSource(Suite.class)
    void sizesUpToCcmsLargestComeBack(Suite suite) {
        for (int size : new int[] {0, 1, 15, 16, 17, 64, 65_279, 65_280, 65_535}) {
            assertRoundTrip(suite, size);
        }
    }

    @Test
    void everySuiteWorksBesideAndroidsCutDownProviderNamedBc() {
        Security.insertProviderAt(new Provider("BC", "1.0", "has no ciphers") {}, 1);
        try {
            Provider[] before = Security.getProviders();

            Stream.of(Suite.values()).forEach(suite -> assertRoundTrip(suite, 100));

            assertThat(Security.getProviders()).containsExactly(before);
        } finally {
            Security.removeProvider("BC");
        }
    }

    private static void assertRoundTrip(Suite suite, int size) {
        KeyMaterial key = KeyMaterial.random(suite.keyBits());
        byte[] plaintext = new byte[size];
        new Random(size).nextBytes(plaintext);
        byte[] opened = new byte[size];

        assertThat(Ciphers.create(suite, key)
                        .open(nonce(suite), HEADER, seal(suite, key, plaintext), 0, size, opened, 0))
                .isTrue();
        assertThat(opened).isEqualTo(plaintext);
    }

    private static byte[] seal(Suite suite, KeyMaterial key, byte[] plaintext) {
        byte[] sealed = new byte[plaintext.length + suite.tagBits() / 8];
        Ciphers.create(suite, key).seal(nonce(suite), HEADER, plaintext, 0, plaintext.length, sealed, 0);
        return sealed;
    }

    private static byte[] nonce(Suite suite) {
        return new byte[Ciphers.nonceBytes(suite)];
    }
}
