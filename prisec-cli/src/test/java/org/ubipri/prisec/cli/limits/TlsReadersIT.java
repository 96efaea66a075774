package org.ubipri.prisec.cli.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.gateway.testing.SelfSigned;
import org.ubipri.prisec.spi.protocol.Envelope;

@Tag("slow")
class TlsReadersIT extends OnSmallHeap {
    private static SelfSigned certificate;

    @BeforeAll
    static void makeCertificate(@TempDir Path directory) throws Exception {
        certificate = new SelfSigned(directory, "127.0.0.1");
    }

    @Override
    List<String> options() {
        return List.of(
                "--tls-cert=" + certificate.file, "--tls-key=" + certificate.keyFile, "--set=server.ssl.enabled=false");
    }

    /** Encrypted for each of them at once, it would come to more than the gateway may take. */
    @Test
    void theLargestPayloadTakesNoMemoryForEachReader() throws Exception {
        Device device = enrol();
        List<RawMqtt> stalled = new ArrayList<>();
        while (stalled.size() < 20) {
            stalled.add(overTls(device, stalled.size() % 2 == 0));
            stalled.get(stalled.size() - 1).subscribe("home/fan");
        }
        byte[] largest = noise(Envelope.MAX_PAYLOAD_BYTES);

        overTls(device, true).send(RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("home/fan"), largest));

        List<Integer> lengths = new ArrayList<>();
        for (RawMqtt reader : stalled) {
            lengths.add(reader.nextLength());
        }
        for (int i = stalled.size() - 2; i < stalled.size(); i++) {
            byte[] body = stalled.get(i).nextBytes(lengths.get(i));
            assertThat(Arrays.equals(body, body.length - largest.length, body.length, largest, 0, largest.length))
                    .isTrue();
        }
    }

    private RawMqtt overTls(Device device, boolean webSocket) throws Exception {
        RawMqtt connection = closeLater(new RawMqtt(
                certificate.trusting().getSocketFactory().createSocket(),
                URI.create(gateway.mqttUrl()).getPort(),
                webSocket));
        assertThat(connection.logIn(4, "", device.id, device.password())[1]).isZero();
        return connection;
    }
}
