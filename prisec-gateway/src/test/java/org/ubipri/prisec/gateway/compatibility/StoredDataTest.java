package org.ubipri.prisec.gateway.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/** What earlier versions stored still opens, whole. A fixture is never changed or removed; the script beside them adds one. */
class StoredDataTest {
    @TempDir
    Path directory;

    static Stream<Path> fixtures() throws IOException {
        return Files.list(Path.of("src/test/resources/stored"))
                .filter(file -> file.toString().endsWith(".zip"));
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void opens(Path fixture) throws Exception {
        unzip(fixture);
        try (TestGateway gateway = serve("data");
                PrisecClient phone = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(read("phone.json")));
                PrisecClient sensor = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(read("sensor.json")))) {
            assertThat(gateway.adminToken()).isEqualTo(read("data/admin-token").strip());
            assertHasTheSite(gateway);
            CompletableFuture<Message> retained = new CompletableFuture<>();
            phone.subscribe("home/+/küche", retained::complete);
            assertThat(retained.get(1, MINUTES).payload()).asString(UTF_8).isEqualTo("21.5");
            sensor.publish("home/sensor/küche", new byte[1]);
        }
        if (Files.exists(directory.resolve("backup"))) {
            Restore done = Restore.run(
                    directory.resolve("backup"),
                    directory.resolve("restored"),
                    new MasterKeyFile(directory.resolve("data/master-key")),
                    null,
                    List.of());
            assertThat(done.knownChanges()).isEqualTo(Restore.KnownChanges.SINCE_UPGRADE);
            try (TestGateway gateway = serve("restored")) {
                assertHasTheSite(gateway);
            }
        }
    }

    @Test
    void keepsTheBrokersSessionsAndRetainedValuesEvenPastAQuota() throws Exception {
        unzip(Path.of("src/test/resources/stored/format-1.zip"));
        Map<String, String> settings =
                Map.of("prisec.data", directory.resolve("data").toString(), "prisec.limits.retained-values", "1");
        try (TestGateway gateway = TestGateway.start(settings)) {
            Answer retained = gateway.get("broker/retained");
            assertThat(retained.each("topic")).containsExactly("home/sensor/küche", "lamps/hall.1*", "lamps/porch");
            assertThat(retained.each("writer")).containsOnly("sensor");
            assertThat(lampsOf(gateway, MqttOptions.defaults(), 2))
                    .containsExactly("lamps/hall.1*=on", "lamps/porch=off");

            gateway.delete("broker/retained?filter=lamps/porch");
            gateway.restart();
            assertThat(gateway.get("broker/retained").each("topic"))
                    .containsExactly("home/sensor/küche", "lamps/hall.1*");
            assertThat(lampsOf(gateway, MqttOptions.defaults().withPersistentSession("stored"), 3))
                    .containsExactly("lamps/hall.1*=on", "lamps/porch=off", "lamps/stairs=blink");
        }
    }

    private List<String> lampsOf(TestGateway gateway, MqttOptions options, int count) throws IOException {
        List<String> heard = new CopyOnWriteArrayList<>();
        try (PrisecClient phone =
                PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(read("phone.json")), options)) {
            phone.subscribe(
                    "lamps/#", message -> heard.add(message.topic() + "=" + new String(message.payload(), UTF_8)));
            await().atMost(1, MINUTES).until(() -> heard.size() >= count);
        }
        return List.copyOf(heard).subList(0, count);
    }

    /** A channel from before proofs is exported as what it is: plain. */
    private void assertHasTheSite(TestGateway gateway) throws IOException {
        String token = Fields.parse(read("token.json")).text("token");
        String site = read("site.json");
        String expected =
                site.contains("proveWriter") ? site : site.replace("\"kind\"", "\"proveWriter\": false, \"kind\"");
        assertThat((Object) gateway.call("GET", "site", null, token).json()).isEqualTo(Json.parse(expected));
        assertThat(gateway.get("events/verify").json()).isEqualTo(Map.of("intact", true));
    }

    private TestGateway serve(String data) {
        return TestGateway.start(Map.of("prisec.data", directory.resolve(data).toString()));
    }

    private String read(String name) throws IOException {
        return Files.readString(directory.resolve(name));
    }

    private void unzip(Path fixture) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(fixture);
                Stream<Path> entries = Files.walk(zip.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path file = directory.resolve(entry.toString().substring(1));
                Files.createDirectories(file.getParent());
                Files.copy(entry, file);
            }
        }
    }
}
