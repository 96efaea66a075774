package org.ubipri.prisec.cli.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_TOO_LARGE;

import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkRequest.Write;

/** A lower limit on payloads, and a burst so long that the limit on active keys can be reached. */
class SettingsIT extends OnSmallHeap {
    private static final int LIMIT = 2048;
    private static final int ENVELOPE_LIMIT = LIMIT + Envelope.MAX_OVERHEAD_BYTES;

    @Override
    List<String> options() {
        return List.of("--set", "prisec.limits.payload=2KB", "--set", "prisec.limits.write-burst=2000");
    }

    @Test
    void clientsAreHeldToTheLimit() throws Exception {
        BlockingQueue<Integer> sizes = new LinkedBlockingQueue<>();
        mqtt(MqttOptions.defaults()).subscribe("home/size", message -> sizes.add(message.payload().length));
        for (PrisecClient writer : List.of(coap(), mqtt(MqttOptions.defaults().withMqtt5()))) {
            assertThatThrownBy(() -> writer.publish("home/size", new byte[20_000]))
                    .isInstanceOfSatisfying(
                            PrisecException.class,
                            refusal -> assertThat(refusal.reason()).isEqualTo(Reason.TOO_LARGE));
            writer.publish("home/size", new byte[LIMIT]);
            assertThat(next(sizes)).isEqualTo(LIMIT);
        }
    }

    @Test
    void soAreDatagramsPacketsAndWills() throws Exception {
        byte[] over = new byte[ENVELOPE_LIMIT + 1];
        assertThat(udp().post(over, "ps/home/a").getOptions().getSize1()).isEqualTo(ENVELOPE_LIMIT);

        RawCoap oscore = udp();
        Request outer = oscore.block("home/a", over, 0);
        outer.getOptions().setOscore(new byte[] {9, 1, 1}).setSize1(10_000);
        assertThat(oscore.ask(outer).getCode()).isEqualTo(REQUEST_ENTITY_TOO_LARGE);

        Device device = enrol();
        RawMqtt writer = loggedIn(4, device);
        writer.send(RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("home/a"), over));
        assertThat(writer.isHungUpOn()).isTrue();
        assertThat(gateway.log()).contains(device.id + ": the payload is larger than the limit of 2048 bytes");

        RawMqtt testator = tcp();
        testator.send(RawMqtt.packet(
                RawMqtt.CONNECT,
                RawMqtt.string("MQTT"),
                new byte[] {4, (byte) 0xC6, 0, 0},
                RawMqtt.string(""),
                RawMqtt.string("home/a"),
                RawMqtt.string("x".repeat(over.length)),
                RawMqtt.string(device.id),
                RawMqtt.string(device.password())));
        assertThat(testator.isHungUpOn()).isTrue();
    }

    @Test
    void soIsWhatTheGatewaySealsAndOpens() {
        String path = "devices/" + enrol().id;
        gateway.post(path + "/seal", body("payload", LIMIT));

        for (Answer refusal : List.of(
                gateway.call("POST", path + "/seal", body("payload", LIMIT + 1)),
                gateway.call("POST", path + "/open", body("envelope", ENVELOPE_LIMIT + 1)))) {
            assertThat(refusal.expect(413).body()).contains("limit of 2048 bytes");
        }
    }

    @Test
    void theThousandAndFirstKeyRetiresTheFirst() throws Exception {
        Device device = enrol();
        RawCoap socket = udp();
        long first = device.keyFor("home/a", socket).keyId();
        for (int batch = 0; batch < 27; batch++) {
            for (int i = 0; i < 37; i++) {
                socket.send(socket.request(
                        Code.POST, device.seal(new Write("home/a", 0, 255, Abilities.TAGS).encode()), "link"));
            }
            for (int i = 0; i < 37; i++) {
                assertThat(socket.next().getCode()).isEqualTo(CHANGED);
            }
        }
        String retirements = "events?code=TOO_MANY_KEYS&device=" + device.id;
        assertThat(gateway.get(retirements).each("keyId")).isEmpty();

        device.keyFor("home/a", socket);

        assertThat(gateway.get(retirements).each("keyId")).containsExactly(String.valueOf(first));
    }

    private static String body(String field, int bytes) {
        return "{'topic': 'home/a', '%s': '%s'}"
                .formatted(field, Base64.getEncoder().encodeToString(new byte[bytes]));
    }
}
