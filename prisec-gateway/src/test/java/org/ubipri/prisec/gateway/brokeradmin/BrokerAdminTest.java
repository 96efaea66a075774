package org.ubipri.prisec.gateway.brokeradmin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

class BrokerAdminTest extends OnGateway {
    private String lock;
    private String phone;

    @BeforeEach
    void describeTheSite() {
        lock = enrol("lock", "x86-64-server", "home", "GUEST");
        phone = enrol("phone", "x86-64-server", "home", "GUEST");
        openChannel("state", "home", "home/{writer}/#", "state");
        openChannel("shared", "home", "shared/#", "state");
        openChannel("settings", "home", "to/{reader}", "state");
    }

    @AfterEach
    void clearTheBroker() {
        delete("broker/retained?filter=%23");
    }

    @Test
    void listsRetainedTopicsByFilterWriterAndPage() {
        retain(connect(lock), "home/lock/door", "home/lock/küche", "shared/a");
        try (PrisecClient overCoap = PrisecCoap.connect(gateway.coapUrl(), Credentials.parse(phone))) {
            retain(overCoap, "home/phone/door");
        }

        Answer first = call("GET", "broker/retained?limit=3", null, token("read"));
        assertThat(first.each("topic")).containsExactly("home/lock/door", "home/lock/küche", "home/phone/door");
        assertThat(first.each("writer")).containsExactly("lock", "lock", "phone");
        assertThat(topics("after=" + first.text("next"))).containsExactly("shared/a");
        assertThat(topics("filter=home/%2B/door")).containsExactly("home/lock/door", "home/phone/door");
        assertThat(topics("filter=home/%23&writer=phone")).containsExactly("home/phone/door");
    }

    @Test
    void clearsRetainedTopicsForGoodAndSaysSoInTheTrail() {
        retain(connect(lock), "home/lock/a", "home/lock/b", "shared/a", "shared/ ");

        assertThat(delete("broker/retained?filter=shared/%20").text("cleared")).isEqualTo("1");
        assertThat(delete("broker/retained?filter=home/%23").text("cleared")).isEqualTo("2");
        gateway.restart();
        assertThat(topics("")).containsExactly("shared/a");
        assertThat(get("events?code=RETAINED_CLEARED").text("items.0.detail")).isEqualTo("2 under home/#");
    }

    @Test
    void clearsNothingUnlessAnAdministratorSaysWhat() {
        retain(connect(lock), "shared/a");

        call("DELETE", "broker/retained", null).expect(400);
        call("DELETE", "broker/retained?filter=%23&dryRun=true", null).expect(400);
        assertThat(call("DELETE", "broker/retained?filter=shared/+", null)
                        .expect(400)
                        .text("detail"))
                .contains("%2B");
        call("DELETE", "broker/retained?filter=%23", null, token("read")).expect(403);
        assertThat(topics("")).containsExactly("shared/a");
    }

    @Test
    void aDeletedDeviceTakesWhatItWroteAndWhatWasAddressedToIt() {
        retain(connect(lock), "home/lock/door", "shared/by-lock", "to/phone");
        retain(connect(phone), "home/phone/door", "shared/by-phone", "to/lock");
        delete("devices/lock");

        assertThat(topics("")).containsExactly("home/phone/door", "shared/by-phone");
    }

    @Test
    void aDeletedChannelTakesItsValuesAndNewCredentialsTakeNone() {
        retain(connect(lock), "home/lock/door", "shared/a");
        delete("channels/shared");
        post("devices/lock/credentials", null);

        assertThat(topics("")).containsExactly("home/lock/door");
    }

    @Test
    void aChannelLosesTheValuesOnTheTopicsThatItGivesUp() {
        retain(connect(lock), "home/lock/door", "shared/a/1", "shared/b/1");
        openChannel("shared", "home", "shared/a/#", "state");

        assertThat(topics("")).containsExactly("home/lock/door", "shared/a/1");
    }

    @Test
    void aStartFinishesTheDeletionsThatACrashInterrupted(@TempDir Path copy) throws IOException {
        retain(connect(lock), "home/lock/door");
        retain(connect(phone), "home/phone/door", "shared/a");
        Path values = gateway.directory().resolve("broker/retained");
        FileSystemUtils.copyRecursively(values, copy);
        delete("devices/lock");
        delete("channels/shared");
        gateway.stop();
        FileSystemUtils.copyRecursively(copy, values);
        gateway.restart();

        assertThat(topics("")).containsExactly("home/phone/door");
    }

    @Test
    void aDatabaseThatDoesNotKnowTheirWriterClearsNoValues() throws IOException {
        retain(connect(lock), "home/lock/door");
        try (TestGateway stranger = TestGateway.start()) {
            stranger.stop();
            FileSystemUtils.copyRecursively(
                    gateway.directory().resolve("broker/retained"),
                    stranger.directory().resolve("broker/retained"));
            stranger.restart();

            assertThat(stranger.get("broker/retained").each("topic")).containsExactly("home/lock/door");
        }
    }

    @Test
    void listsAndEndsStoredSessions() {
        MqttOptions named = MqttOptions.defaults().withPersistentSession("main");
        try (PrisecClient away = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(phone), named)) {
            away.subscribe("home/+/door", message -> {});
        }
        PrisecClient writer = connect(lock);
        writer.publish("home/lock/door", new byte[100]);
        writer.publish("home/lock/door", new byte[100]);

        Answer listed = get("broker/sessions?device=phone");
        assertThat(listed.each("clientId")).containsExactly("prisec:phone:main");
        assertThat(listed.each("connected")).containsExactly("false");
        assertThat(listed.each("filters")).containsExactly("[home/+/door]");
        assertThat(listed.each("queuedMessages")).containsExactly("2");
        assertThat(get("broker/sessions?device=lock").each("clientId")).isEmpty();

        call("DELETE", "broker/sessions?device=phone&clientId=prisec:phone:main", null, token("read"))
                .expect(403);
        delete("broker/sessions?device=phone&clientId=prisec:phone:main");
        gateway.restart();
        assertThat(get("broker/sessions?device=phone").each("clientId")).isEmpty();
        assertThat(get("events?code=SESSION_ENDED").each("device")).contains("phone");
    }

    @Test
    void aReaderWhoseSessionIsEndedIsToldOfTheGapAndGoesOn() {
        List<Rejection> rejections = new CopyOnWriteArrayList<>();
        List<String> topics = new CopyOnWriteArrayList<>();
        MqttOptions named = MqttOptions.defaults()
                .withPersistentSession("live")
                .withClient(ClientOptions.defaults().withRejections(rejections::add));
        try (PrisecClient reader = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(phone), named)) {
            reader.subscribe("shared/#", message -> topics.add(message.topic()));
            delete("broker/sessions?device=phone&clientId=prisec:phone:live");
            await().atMost(Duration.ofMinutes(1)).until(() -> !rejections.isEmpty());
            connect(lock).publish("shared/after", new byte[1]);

            await().atMost(Duration.ofMinutes(1)).until(() -> topics.contains("shared/after"));
            assertThat(rejections).extracting(Rejection::reason).containsOnly(Reason.MISSED);
        }
        delete("devices/phone");
        await().atMost(Duration.ofMinutes(1))
                .until(() ->
                        get("broker/sessions?device=phone").each("clientId").isEmpty());
    }

    @Test
    void saysThatAnOutsideBrokerHasToolsOfItsOwn() {
        try (Mosquitto broker = Mosquitto.start();
                TestGateway outside = TestGateway.start(Map.of("prisec.broker", broker.url()))) {
            assertThat(outside.call("GET", "broker/retained", null).expect(409).text("code"))
                    .isEqualTo("OUTSIDE_BROKER");
        }
    }

    private List<String> topics(String query) {
        return get("broker/retained?" + query).each("topic");
    }

    private static void retain(PrisecClient writer, String... topics) {
        for (String topic : topics) {
            writer.publishRetained(topic, "1".getBytes(UTF_8));
        }
    }
}
