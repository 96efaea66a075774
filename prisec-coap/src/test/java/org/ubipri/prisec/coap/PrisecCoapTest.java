package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;

class PrisecCoapTest {
    private static final Credentials LOCK = Credentials.parse("""
            {"version": 1, "device": "lock", "number": 7, "suite": "AES-128-GCM",
             "upKey": "KEY", "downKey": "KEY", "mqttPassword": "5ec2e7"}
            """.replace("KEY", "01".repeat(16)));

    @ParameterizedTest
    @CsvSource({
        "coap://127.0.0.1, 127.0.0.1, 5683",
        "' COAP://127.0.0.1:7/ ', 127.0.0.1, 7",
        "coap://127.0.0.1:, 127.0.0.1, 5683",
        "coap://0.0.0.0:65535, 127.0.0.1, 65535",
        "coap://[::]:1, ::1, 1"
    })
    void readsAUrl(String url, String host, int port) {
        assertThat(GatewayUrl.resolve(url)).containsExactly(new InetSocketAddress(host, port));
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:PORT, does not start with coap://",
        "mqtt://127.0.0.1:PORT, does not start with coap://",
        "coaps://127.0.0.1:PORT, no DTLS",
        "coap://me:secret@127.0.0.1:PORT, has a login",
        "coap://127.0.0.1:PORT/ps/a, has a path",
        "coap://:PORT, host or port is malformed",
        "coap://straße.test:PORT, two different hosts",
        "coap://0340.0.0.1:PORT, 224.0.0.1 is not one machine",
        "coap://127.0.0.1:70000, no port 70000"
    })
    void aBadUrlGetsItsCause(String url, String cause) {
        assertThatThrownBy(() -> GatewayUrl.resolve(url.replace("PORT", "5683")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret");
    }

    @Test
    void aSilentPortIsUnreachable() throws IOException {
        CoapOptions hasty =
                CoapOptions.defaults().withClient(ClientOptions.defaults().withTimeout(Duration.ofMillis(100)));
        try (DatagramSocket silent = new DatagramSocket(ScriptedServer.ANY_PORT)) {
            assertThatThrownBy(() -> PrisecCoap.connect("coap://127.0.0.1:" + silent.getLocalPort(), LOCK, hasty))
                    .isInstanceOf(PrisecException.class)
                    .hasMessageContaining("Nothing answered on UDP port " + silent.getLocalPort());
        }
    }

    @Test
    void ofANamesAddressesTheOneThatAnswersIsChosen() throws IOException {
        try (DatagramSocket silent = new DatagramSocket(ScriptedServer.ANY_PORT);
                ScriptedServer server = new ScriptedServer()) {
            assertThat(AddressChoice.among(
                            List.of((InetSocketAddress) silent.getLocalSocketAddress(), server.address())))
                    .isEqualTo(server.address());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, 100, 2048})
    void refusesABlockSizeThatCoapLacks(int bytes) {
        assertThatThrownBy(() -> CoapOptions.defaults().withBlockSize(bytes)).hasMessageContaining("use 16, 32");
    }
}
