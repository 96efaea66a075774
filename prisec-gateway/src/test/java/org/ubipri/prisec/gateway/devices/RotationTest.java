package org.ubipri.prisec.gateway.devices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

class RotationTest extends OnGateway {
    @BeforeAll
    void furnish() {
        openChannel("states", "home", "state/{writer}", "state");
        openChannel("events", "home", "event/{writer}", "events");
        openChannel("setpoints", "home", "setpoint/{reader}", "state");
        openChannel("notes", "home", "note/{reader}", "events");
    }

    @ParameterizedTest
    @CsvSource({"mqtt,x86-64-server", "mqtt,arduino-uno", "coap,esp32"})
    void retainedValuesAndQueuedMessagesStayReadable(String transport, String profile) {
        String reader = "reader-" + profile;
        String writer = "writer-" + profile;
        String oldReader = enrol(reader, profile, "home", "GUEST");
        PrisecClient oldWriter = connect(enrol(writer, profile, "home", "GUEST"));
        List<String> retained = List.of("state/" + writer, "setpoint/" + reader);
        List<String> queued = List.of("event/" + writer, "note/" + reader);
        try (PrisecClient before = resume(oldReader)) {
            // The old credentials take their slots of the proofs, and hold every key.
            for (String topic :
                    Stream.concat(retained.stream(), queued.stream()).toList()) {
                Mailbox mailbox = Mailbox.subscribe(before, topic);
                oldWriter.publish(topic, bytes("before"));
                assertThat(mailbox.next()).isEqualTo(topic + "=before");
            }
            eventually()
                    .until(() -> get("broker/sessions?device=" + reader).each("queuedMessages").stream()
                            .allMatch("0"::equals));
        }
        String newReader = rotate(reader);
        String newWriter = rotate(writer);
        retained.forEach(topic -> oldWriter.publishRetained(topic, bytes("kept")));
        queued.forEach(topic -> oldWriter.publish(topic, bytes("queued")));
        oldWriter.close();
        PrisecClient writing = connect(newWriter);
        queued.forEach(topic -> writing.publish(topic, bytes("after")));

        try (PrisecClient fresh = transport.equals("coap")
                ? PrisecCoap.connect(gateway.coapUrl(), Credentials.parse(newReader))
                : connect(newReader)) {
            for (String topic : retained) {
                CompletableFuture<Message> value = new CompletableFuture<>();
                fresh.subscribe(topic, value::complete);
                Message message = value.orTimeout(1, TimeUnit.MINUTES).join();
                assertThat(message.payload()).asString(UTF_8).isEqualTo("kept");
                assertThat(message.writerProven()).isTrue();
            }
        }
        try (PrisecClient after = resume(newReader)) {
            for (String topic : queued) {
                Mailbox mailbox = Mailbox.subscribe(after, topic);
                assertThat(mailbox.next(2)).containsExactly(topic + "=queued", topic + "=after");
                writing.publish(topic, bytes("live"));
                assertThat(mailbox.next()).isEqualTo(topic + "=live");
            }
        }
        assertThat(get("keys?writer=" + writer).each("state")).isNotEmpty().doesNotContain("REVOKED");
    }

    @Test
    void theOldCredentialsWorkUntilTheNewAreUsedAndThenLoseTheirConnections() throws IOException {
        String old = enrol("lock", "esp32", "home", "GUEST");
        String next = rotate("lock");
        assertThat(get("devices/lock/credentials").at("next.number")).hasToString(numberOf(next));
        assertThat(get("channels/states/clients").each("device")).containsOnlyOnce("lock");
        LinkReply.Grant known = (LinkReply.Grant) write(old);
        try (RawMqtt connection = new RawMqtt(URI.create(gateway.mqttUrl()).getPort())) {
            assertThat(connection.logIn(4, "", "lock", Fields.parse(old).text("mqttPassword")))
                    .containsExactly(0, 0);
            connect(next);
            assertThat(connection.isHungUpOn()).isTrue();
        }

        assertRefused(old);
        assertThat(get("devices/lock/credentials").json()).containsEntry("next", null);
        assertThat(get("keys/" + known.keyId()).json())
                .containsEntry("state", "RETIRED")
                .containsEntry("cause", "CREDENTIALS_ROTATED");
        assertThat(get("events?device=lock&type=CHANGE").each("code"))
                .startsWith("CREDENTIALS_REVOKED", "CREDENTIALS_CONFIRMED", "CREDENTIALS_ROTATED");
    }

    @Test
    void aLoginThatTakesOverASessionAsItEndsTheOldPasswordKeepsTheSubscriptions() throws IOException {
        int port = URI.create(gateway.mqttUrl()).getPort();
        String credentials = enrol("stock", "esp32", "home", "GUEST");
        RawMqtt old = new RawMqtt(port);
        old.logIn(4, "same", "stock", Fields.parse(credentials).text("mqttPassword"));
        old.subscribe("event/stock");
        for (int round = 0; round < 10; round++) {
            RawMqtt next = new RawMqtt(port);
            try (RawMqtt replaced = old) {
                assertThat(next.logIn(
                                4,
                                "same",
                                "stock",
                                Fields.parse(rotate("stock")).text("mqttPassword")))
                        .as("a session is present, and the login is accepted")
                        .containsExactly(1, 0);
                assertThat(replaced.isHungUpOn()).isTrue();
            }
            next.send(RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("event/stock"), bytes("hello")));
            assertThat(next.next()).endsWith(bytes("hello"));
            old = next;
        }
        old.close();
    }

    @Test
    void aSecondRotationReplacesOnlyTheUnusedCredentials() {
        String old = enrol("twice", "esp32", "home", "GUEST");
        String lost = rotate("twice");
        String last = rotate("twice");
        assertRefused(lost);
        assertThat(write(old)).isInstanceOf(LinkReply.Grant.class);
        assertThat(write(last)).isInstanceOf(LinkReply.Grant.class);
        assertRefused(old);
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST", "DELETE"})
    void theAnswerToATheftEndsBothSetsAndTheCode(String method) {
        String old = enrol("stolen", "esp32", "home", "GUEST");
        LinkReply.Grant known = (LinkReply.Grant) write(old);
        String code = post("devices/stolen/enrolment", null).text("code");
        String next = rotate("stolen");
        assertThat(get("devices/stolen/enrolment").text("state")).isEqualTo("OPEN");

        call(method, "devices/stolen/credentials", null).expectSuccess();
        assertRefused(next);
        assertRefused(old);
        call("POST", "enrol", Json.write(Map.of("code", code)), null).expect(401);
        assertThat(get("keys/" + known.keyId()).text("state")).isEqualTo("REVOKED");
    }

    @Test
    void aHeaderIsRotatedAlikeAndARefusalChangesNothing() {
        String old = enrol("board", "arduino-uno", "home", "GUEST");
        Answer both = post("devices/board/credentials?rotate=true&format=both", "{}");
        assertThat(both.text("cHeader")).contains(both.text("mqttPassword"));
        call("POST", "devices/board/credentials?rotate", null).expect(400);
        call("POST", "devices/board/credentials?rotate=", null).expect(400);
        call("POST", "devices/board/credentials", "{'rotate': true}").expect(400);
        call("POST", "devices/board/credentials", "rotate=true").expect(400);
        call("POST", "devices/board/credentials", " ".repeat(20_000) + "rotate=true")
                .expect(400);
        call("DELETE", "devices/board/credentials", "{'dryRun': true}").expect(400);
        put("devices/board", "{'profile': 'arduino-uno', 'suites': ['TWOFISH-256-GCM']}");
        call("POST", "devices/board/credentials?rotate=true&format=c", null).expect(422);
        put("devices/board", "{'profile': 'arduino-uno'}");
        assertThat(write(old)).isInstanceOf(LinkReply.Grant.class);
        assertThat(write(both.body())).isInstanceOf(LinkReply.Grant.class);
    }

    private String rotate(String device) {
        return post("devices/" + device + "/credentials?rotate=true", null)
                .expect(201)
                .body();
    }

    private PrisecClient resume(String credentials) {
        return PrisecMqtt.connect(
                gateway.mqttUrl(),
                Credentials.parse(credentials),
                MqttOptions.defaults()
                        .withPersistentSession("kept")
                        .withClient(ClientOptions.defaults().withTimeout(Duration.ofMinutes(1))));
    }

    private LinkReply write(String credentials) {
        try (RawLink link = new RawLink(gateway.coapUrl(), credentials)) {
            String topic = "state/" + Credentials.parse(credentials).device();
            return link.ask(new LinkRequest.Write(topic, 0, 255, Abilities.TAGS));
        }
    }

    private void assertRefused(String credentials) {
        assertThatThrownBy(() -> write(credentials)).isInstanceOf(RawLink.TurnedAway.class);
        assertThatThrownBy(() -> connect(credentials))
                .isInstanceOfSatisfying(
                        PrisecException.class, e -> assertThat(e.reason()).isEqualTo(Reason.LOGIN_REFUSED));
    }

    private static String numberOf(String credentials) {
        return Fields.parse(credentials).text("number");
    }
}
