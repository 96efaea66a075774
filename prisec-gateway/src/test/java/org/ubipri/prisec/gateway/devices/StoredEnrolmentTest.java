package org.ubipri.prisec.gateway.devices;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.recovery.MasterKeyRotation;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.text.Json;

/** Codes and rotations across replicas, backups and a new master key. */
class StoredEnrolmentTest {
    private static final String OBSERVERS = "prisec_coap_observers";

    @TempDir
    Path directory;

    @Test
    void replicasSpendACodeOnceAndAgreeOnARotation() {
        String database = PostgresServer.shared().newSite();
        try (Mosquitto broker = Mosquitto.start();
                TestGateway one =
                        TestGateway.start(Map.of("prisec.database", database, "prisec.broker", broker.url()));
                TestGateway two = one.startReplica()) {
            furnish(one);
            one.put("devices/lamp", "{'profile': 'auto'}");
            one.setLevel("home", "lamp", "GUEST");
            String old = null;
            for (int round = 0; round < 10; round++) {
                String code = one.post("devices/lamp/enrolment", null).text("code");
                List<Answer> answers = Stream.of(one, two, one, two)
                        .map(gateway -> CompletableFuture.supplyAsync(
                                () -> redeem(gateway, code), task -> new Thread(task).start()))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join)
                        .sorted(Comparator.comparingInt(Answer::status))
                        .toList();
                old = answers.get(0).expect(201).body();
                assertThat(answers.subList(1, 4)).extracting(Answer::status).isSubsetOf(401, 429);
            }

            String next = rotate(one, "lamp");
            assertThat(List.of(works(one, old), works(two, old))).containsOnly(true);
            ClientOptions patient = ClientOptions.defaults().withTimeout(Duration.ofMinutes(1));
            try (PrisecClient observer = PrisecCoap.connect(
                            two.coapUrl(),
                            Credentials.parse(old),
                            CoapOptions.defaults().withClient(patient));
                    PrisecClient lamp = PrisecMqtt.connect(
                            broker.url(),
                            Credentials.parse(next),
                            MqttOptions.defaults().withClient(patient))) {
                observer.subscribe("home/other", message -> {});
                assertThat(two.metrics(OBSERVERS)).containsExactly(1.0);
                assertThat(works(one, next)).isTrue();
                Mailbox.eventually().until(() -> two.metrics(OBSERVERS).sum() == 0);
                lamp.publish("home/lamp", new byte[1]);
            }
            assertThat(List.of(works(one, old), works(two, old))).containsOnly(false);
            assertThat(List.of(works(one, next), works(two, next))).containsOnly(true);
        }
    }

    @Test
    void aRestoreBringsBackNoCodeAndNoCredentialsThatEndedAfterTheBackup() {
        Path backup = directory.resolve("backup");
        Path data = directory.resolve("data");
        Path nextKey = directory.resolve("next-key");
        Map<String, List<String>> sets = new HashMap<>();
        String code;
        try (TestGateway first = TestGateway.start()) {
            furnish(first);
            for (String device : List.of("pending", "finished", "twice", "stolen", "stolen-later")) {
                sets.put(device, List.of(first.enrol(device, "esp32", "home", "GUEST"), rotate(first, device)));
            }
            first.put("devices/phone", "{'profile': 'auto'}");
            code = first.post("devices/phone/enrolment", null).text("code");
            first.restart();
            assertThat(first.get("devices/phone/enrolment").text("state")).isEqualTo("OPEN");
            first.backUp(backup);

            redeem(first, code).expect(201);
            assertThat(works(first, sets.get("finished").get(1))).isTrue();
            rotate(first, "twice");
            first.delete("devices/stolen/credentials");
            assertThat(works(first, sets.get("stolen-later").get(1))).isTrue();
            first.delete("devices/stolen-later/credentials");
            first.stop();
            Restore.run(backup, data, new MasterKeyFile(first.directory().resolve("master-key")), null, List.of());
        }
        MasterKeyRotation.run(data, null, null, new MasterKeyFile(nextKey));

        try (TestGateway restored =
                TestGateway.start(Map.of("prisec.data", data.toString(), "prisec.master-key", nextKey.toString()))) {
            redeem(restored, code).expect(401);
            assertThat(restored.get("devices/phone/enrolment").text("state")).isEqualTo("CANCELLED");
            Map.of(
                            "pending", List.of(true, true),
                            "finished", List.of(false, true),
                            "twice", List.of(true, false),
                            "stolen", List.of(false, false),
                            "stolen-later", List.of(false, false))
                    .forEach((device, expected) -> assertThat(
                                    sets.get(device).stream().map(credentials -> works(restored, credentials)))
                            .as("the old and the new credentials of %s", device)
                            .containsExactlyElementsOf(expected));
            redeem(restored, restored.post("devices/phone/enrolment", null).text("code"))
                    .expect(201);
        }
    }

    private static void furnish(TestGateway gateway) {
        gateway.put("environments/home", "{'type': 'PRIVATE'}");
        gateway.openChannel("states", "home", "home/{writer}", "state");
    }

    private static Answer redeem(TestGateway gateway, String code) {
        return gateway.call("POST", "enrol", Json.write(Map.of("code", code, "profile", "esp32")), null);
    }

    private static String rotate(TestGateway gateway, String device) {
        return gateway.post("devices/" + device + "/credentials?rotate=true", null)
                .body();
    }

    private static boolean works(TestGateway gateway, String credentials) {
        try (RawLink link = new RawLink(gateway.coapUrl(), credentials)) {
            String topic = "home/" + Credentials.parse(credentials).device();
            return link.ask(new LinkRequest.Write(topic, 0, 255, Abilities.TAGS)) instanceof LinkReply.Grant;
        } catch (RawLink.TurnedAway refused) {
            return false;
        }
    }
}
