package org.ubipri.prisec.gateway.oscore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.eclipse.californium.oscore.OSException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.gateway.testing.Datagrams;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.Python;
import org.ubipri.prisec.spi.protocol.Envelope;

class OscoreTest extends OnGateway {
    private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
    private int devices;
    private String device;
    private String topic;
    private StockClient client;

    @BeforeEach
    void aDeviceWithOnlyAContext() throws OSException {
        device = "boiler" + ++devices;
        topic = "boilers/" + device;
        openChannel(device, "home", topic, "events");
        put("devices/" + device, "{'profile': 'raspberry-pi-4'}");
        setLevel("home", device, "BASIC");
        client = issue("AES-CCM-16-64-128");
        messages.clear();
        connect(enrol("reader" + devices, "x86-64-server", "home", "BASIC")).subscribe(topic, messages::add);
    }

    @Test
    void aiocoapPublishesInEveryAlgorithm(@TempDir Path home) throws Exception {
        Python.require("aiocoap.oscore");
        for (Algorithm algorithm : Algorithm.values()) {
            assertThat(issue(algorithm.toString())
                            .aiocoap(
                                    home.resolve(algorithm.name()),
                                    uri(),
                                    algorithm.name().getBytes(UTF_8),
                                    true))
                    .isEqualTo("2.04 Changed");
            Message message = messages.poll(60, SECONDS);
            assertThat(message.payload()).asString().isEqualTo(algorithm.name());
            assertThat(message.writer()).isEqualTo(device);
        }
    }

    @Test
    void aiocoapSendsInnerAndOuterBlocks(@TempDir Path home) throws Exception {
        Python.require("aiocoap.oscore");
        for (boolean inner : List.of(true, false)) {
            // Only inner blocks carry the first under CCM, and no datagram that the gateway takes holds the second.
            byte[] payload = new byte[inner ? 70_000 : 20_000];
            new Random(1).nextBytes(payload);
            assertThat(client.aiocoap(home, uri(), payload, inner)).isEqualTo("2.04 Changed");
            assertThat(messages.poll(60, SECONDS).payload()).isEqualTo(payload);
        }
    }

    @Test
    void aReplayIsRefusedAndAForgeryMovesNoWindow() throws Exception {
        for (String algorithm : List.of("AES-CCM-16-64-128", "A256GCM")) {
            client = issue(algorithm);
            Request first = client.protect(5, StockClient.post(topic, "a"));
            assertThat(send(first)).isEqualTo("2.04");
            assertThat(send(first)).isEqualTo("clear 4.01 Replay detected");

            Request forged = client.protect(1000, StockClient.post(topic, "x"));
            forged.getPayload()[0] ^= 1;
            assertThat(send(forged)).isEqualTo("clear 4.00 Decryption failed");
            assertThat(publish(4, "b")).isEqualTo("2.04");
            assertThat(publish(1000, "c")).isEqualTo("2.04");
            assertThat(publish(6, "x")).isEqualTo("clear 4.01 Replay detected");
            expect("a", "b", "c");
        }
    }

    @Test
    void theAlgorithmMustMeetThePolicyAtEachMessage() throws Exception {
        assertThat(publish(0, "a")).isEqualTo("2.04");
        setLevel("home", device, "ADMIN");
        assertThat(publish(1, "x")).startsWith("4.03 NO_SUITE").contains("256-bit key, 128-bit tag");
        client = issue("AES-CCM-16-64-256");
        assertThat(publish(0, "x")).startsWith("4.03 NO_SUITE");
        client = new StockClient(post("devices/" + device + "/oscore", null));
        assertThat(publish(0, "b")).isEqualTo("2.04");
        expect("a", "b");
        setLevel("home", device, "BLOCKED");
        assertThat(publish(1, "x")).startsWith("4.03 DENIED");

        put("policy", "{'deny': ['AES-128-GCM']}");
        assertThat(call("POST", "devices/" + device + "/oscore", "{'algorithm': 'a128gcm'}")
                        .text("code"))
                .isEqualTo("NO_SUITE");
        delete("policy");
        call("POST", "devices/" + device + "/oscore", "{'algorithm': 'A128CBC'}")
                .expect(400);
    }

    @Test
    void aContextEndsWithItsKeysHoweverItIsRevoked() throws Exception {
        String path = "devices/" + device;
        List<Runnable> ends = List.of(
                () -> post(path + "/oscore", null),
                () -> delete(path + "/oscore"),
                () -> delete(path + "/credentials"),
                () -> delete(path));
        for (Runnable end : ends) {
            client = issue("AES-CCM-16-64-128");
            post(path + "/credentials", null);
            assertThat(publish(0, "a")).isEqualTo("2.04");
            end.run();
            assertThat(publish(1, "x")).isEqualTo("clear 4.01 Security context not found");
            assertThat(get("keys?writer=" + device).each("state")).containsOnly("REVOKED");
        }
    }

    @Test
    void replacingALinkRevokesItsKeysThoughAContextRemains() throws Exception {
        post("devices/" + device + "/credentials", null);
        publish(0, "a");
        post("devices/" + device + "/credentials", null);
        assertThat(publish(1, "b")).isEqualTo("2.04");
        assertThat(get("keys?writer=" + device).each("state")).containsExactly("ACTIVE", "REVOKED");
    }

    @Test
    void nobodyOnTheWayCanChangeTheTopicOrSlipABlockIn() throws Exception {
        Request heldBack = client.protect(0, block(0, true, "x".repeat(16)));
        assertThat(send(client.protect(1, block(0, true, "a".repeat(16))))).isEqualTo("2.31");
        assertThat(send(heldBack)).isEqualTo("4.08");
        Request last = client.protect(2, block(1, false, "b"));
        last.getOptions().addUriPath("ps").addUriPath("elsewhere");
        assertThat(send(last)).isEqualTo("2.04");
        expect("a".repeat(16) + "b");
    }

    @Test
    void aRetransmittedBlockGetsTheSameBytes() throws Exception {
        send(client.protect(0, block(0, true, "a".repeat(16))));
        byte[] datagram = new UdpDataSerializer().getByteArray(client.protect(1, block(1, true, "b".repeat(16))));
        List<Response> answers = Datagrams.askRepeatedly(gateway.coapUrl(), datagram, 2);
        assertThat(answers.get(1).getCode()).isEqualTo(ResponseCode.CHANGED);
        assertThat(answers.get(1).getPayload()).isEqualTo(answers.get(0).getPayload());
    }

    @Test
    void whatIsNoPublicationIsRefused() throws Exception {
        assertThat(send(client.protect(0, Request.newGet().setURI("coap://127.0.0.1/ps/a"))))
                .isEqualTo("4.05");
        assertThat(send(client.protect(1, Request.newPost().setURI("coap://127.0.0.1/link"))))
                .isEqualTo("4.04");
        assertThat(send(client.protect(2, StockClient.post("nowhere", "x")))).startsWith("4.04 NO_CHANNEL");
        assertThat(send(client.protect(3, StockClient.post("a/+", "x")))).startsWith("4.00");
        Request huge = StockClient.post(topic, "x");
        huge.getOptions().setSize1(Envelope.MAX_PAYLOAD_BYTES + 1);
        assertThat(send(client.protect(4, huge))).isEqualTo("4.13");

        String id = HexFormat.of().formatHex(client.bytes("senderId"));
        Map<String, String> options = Map.of(
                "",
                "4.02",
                "08" + id,
                "4.02",
                "0b01",
                "4.02",
                "2909" + id,
                "4.02",
                "0e000000000009" + id,
                "4.02",
                "0909",
                "4.01",
                "090900" + id,
                "4.01",
                "19090155" + id,
                "4.01",
                "0d0100000009" + id,
                "4.01");
        for (Map.Entry<String, String> option : options.entrySet()) {
            Request request = client.protect(9, StockClient.post(topic, "x"));
            request.getOptions().setOscore(HexFormat.of().parseHex(option.getKey()));
            assertThat(send(request)).as(option.getKey()).startsWith("clear " + option.getValue());
        }
    }

    @Test
    void innerOptionsCountAndOuterConditionsDoNot() throws Exception {
        List<Request> requests =
                Stream.generate(() -> StockClient.post(topic, "x")).limit(3).toList();
        requests.get(0).getOptions().addIfMatch(new byte[] {1});
        requests.get(1).getOptions().setIfNoneMatch(true);
        requests.get(2).getOptions().setAccept(MediaTypeRegistry.APPLICATION_JSON);
        assertThat(send(client.protect(0, requests.get(0)))).isEqualTo("4.12");
        assertThat(send(client.protect(1, requests.get(1)))).isEqualTo("4.12");
        assertThat(send(client.protect(2, requests.get(2)))).isEqualTo("4.06");

        Request changedOnTheWay = client.protect(3, StockClient.post(topic, "a"));
        changedOnTheWay.getOptions().setIfNoneMatch(true);
        assertThat(send(changedOnTheWay)).isEqualTo("2.04");
        expect("a");
    }

    @Test
    void theMasterSecretIsNeitherShownAgainNorStoredInTheClear() throws Exception {
        assertThat(get("devices/" + device + "/oscore").json())
                .containsOnlyKeys("algorithm", "senderId", "recipientId");
        String stored =
                HexFormat.of().formatHex(Files.readAllBytes(gateway.directory().resolve("prisec.mv.db")));
        assertThat(stored.contains(HexFormat.of().formatHex(client.bytes("masterSalt"))))
                .as("the row is legible")
                .isTrue();
        assertThat(stored.contains(HexFormat.of().formatHex(client.bytes("masterSecret"))))
                .isFalse();
    }

    private StockClient issue(String algorithm) throws OSException {
        return new StockClient(post("devices/" + device + "/oscore", "{'algorithm': '" + algorithm + "'}"));
    }

    private Request block(int number, boolean more, String payload) {
        Request request = StockClient.post(topic, payload);
        request.getOptions().setBlock1(0, more, number);
        return request;
    }

    private String publish(int sequence, String payload) throws IOException, OSException {
        return send(client.protect(sequence, StockClient.post(topic, payload)));
    }

    private String send(Request outer) throws IOException, OSException {
        return client.send(gateway.coapUrl(), outer);
    }

    private String uri() {
        return gateway.coapUrl() + "/ps/" + topic;
    }

    private void expect(String... payloads) throws InterruptedException {
        for (String payload : payloads) {
            assertThat(messages.poll(60, SECONDS).payload()).asString().isEqualTo(payload);
        }
    }
}
