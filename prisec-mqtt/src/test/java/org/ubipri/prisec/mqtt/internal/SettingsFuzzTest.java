package org.ubipri.prisec.mqtt.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.tls.Pem;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.mqtt.spi.tls.TlsIdentity;

/** A broker's URL and PEM text are read, or refused in one line. */
class SettingsFuzzTest {
    private static final String CERTIFICATE = """
            -----BEGIN TRUSTED CERTIFICATE-----
            MIIBfTCCASSgAwIBAgIUAeIFzeNw0a/4GzJ+nDAXGbNx5V8wCgYIKoZIzj0EAwIw
            DDEKMAgGA1UEAwwBYTAeFw0yNjEyMzExNTIwNDBaFw0yNzAxMzAxNTIwNDBaMAwx
            CjAIBgNVBAMMAWEwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAR8QEZwY9Umv12L
            Z8KfOe1cbqs+4YoGX9oMcuhUhFeojLnkNu39lwvyBYk0MNxXYfyfAjMbJuZ+NY1l
            3dCh/aqwo2QwYjAdBgNVHQ4EFgQULgi89W5w0y9+aQKgAr1fTtCdckMwHwYDVR0j
            BBgwFoAULgi89W5w0y9+aQKgAr1fTtCdckMwDwYDVR0TAQH/BAUwAwEB/zAPBgNV
            HREECDAGhwR/AAABMAoGCCqGSM49BAMCA0cAMEQCIEg7t2upk5/PLCMHVItrqumV
            YhYBPx1o9O+UcchZ4amzAiB73GcAz85O6lNGyy00gyb1W3HpUl6M8nAWwFGQZ639
            bzAYMAoGCCsGAQUFBwMBoAoGCCsGAQUFBwMC
            -----END TRUSTED CERTIFICATE-----
            """;

    /** An Ed25519 key of zeros. */
    private static final String KEY =
            "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEI" + "A".repeat(43) + "\n-----END PRIVATE KEY-----\n";

    static Stream<String> brokerUrls() {
        return Stream.of("wss://Küche.example.:8884/a b?token=1#c", "mqtt://[fe80::1%25eth0]", "mqtts://0x7f.01:1/");
    }

    @ParameterizedTest
    @MethodSource
    void brokerUrls(String url) {
        readsOrRefuses(url, typed -> {
            BrokerAddress address = BrokerAddress.parse(typed);
            assertThat(address.toString()).doesNotContain("?");
            assertThat(address.host() + address.resource()).matches("[!-~]+");
        });
    }

    static Stream<String> pem() {
        return Stream.of(CERTIFICATE, KEY + CERTIFICATE);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void pem(String text) {
        List.<Consumer<String>>of(Tls.PLATFORM::trusting, both -> TlsIdentity.of(Pem.certificates(both), Pem.key(both)))
                .forEach(parser -> readsOrRefuses(text, parser));
    }

    private static void readsOrRefuses(String text, Consumer<String> parser) {
        try {
            parser.accept(text);
        } catch (InvalidInputException e) {
            assertThat(e.getMessage()).hasLineCount(1).contains("; ");
        }
    }
}
