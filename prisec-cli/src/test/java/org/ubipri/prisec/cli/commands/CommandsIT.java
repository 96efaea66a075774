package org.ubipri.prisec.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.spi.text.Json;

/** The packaged commands, as processes, against one gateway. */
class CommandsIT {
    @TempDir
    static Path directory;

    private static TestGateway gateway;
    private final List<Program> programs = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>(Map.of("PRISEC_TOKEN", gateway.adminToken()));

    @BeforeAll
    static void start() throws IOException {
        gateway = TestGateway.start();
        gateway.put("environments/home", "{'type': 'PRIVATE'}");
        gateway.openChannel("events", "home", "events/#", "events");
        gateway.openChannel("state", "home", "state/#", "state");
        for (String device : List.of("writer", "reader")) {
            // As Windows PowerShell saves what curl prints.
            Files.writeString(
                    directory.resolve(device), gateway.enrol(device, "redmi-note-3", "home", "GUEST"), UTF_16);
        }
        Files.writeString(directory.resolve("blocked"), gateway.enrol("blocked", "esp32", "home", "BLOCKED"));
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @AfterEach
    void endPrograms() {
        programs.forEach(Program::close);
    }

    @Test
    void theDemoTellsItsStory() throws Exception {
        Program demo = prisec("demo").exits(0);

        assertThat(demo.out())
                .containsSubsequence(
                        "over CoAP",
                        "CCM-8",
                        "CHACHA20-POLY1305",
                        "the reader lock",
                        "grew from 128 to 192",
                        "refused     DENIED",
                        "rejected    DENIED");
        assertThat(demo.err()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"MQTT, COAP, 10485760", "COAP, MQTT, 10485760", "MQTT, MQTT, 0"})
    void aFileArrivesWhole(String from, String to, int size) throws Exception {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        Files.write(directory.resolve("file"), bytes);
        Program reader = prisec("subscribe --credentials reader --url " + to + " --topic events/file --count 1 --raw")
                .until("listening");

        Program writer = prisec("publish --credentials writer --url " + from + " --topic events/file --file file");

        assertThat(writer.exits(0).err()).isEmpty();
        assertThat(reader.exits(0).bytes()).isEqualTo(bytes);
        assertThat(reader.err().lines()).containsExactly("listening");
    }

    @Test
    void linesKeepTheirOrderAndASessionLosesNoneBetweenRuns() throws Exception {
        String subscribe = "subscribe --credentials reader --url MQTT --topic events/lines --session main --count ";
        Program first = prisec(subscribe + 3).until("listening");
        String numbers = IntStream.range(0, 500).mapToObj(i -> i + "\n").collect(Collectors.joining());

        prisec("publish --credentials writer --url MQTT --topic events/lines --lines")
                .type("\uFEFFküche\r\n\n@one\n" + numbers + "unfinished")
                .endInput()
                .exits(0);

        assertThat(first.exits(0).out()).isEqualTo("küche\n\n@one\n");
        assertThat(prisec(subscribe + 501).exits(0).out()).isEqualTo(numbers + "unfinished\n");
    }

    @Test
    void aSubscriberWaitsForItsRightAndThenGetsTheRetainedValue() throws Exception {
        Files.writeString(directory.resolve("late"), gateway.enrol("late", "esp32"));
        prisec("publish --credentials writer --url COAP --topic state/t --retain --message 21.5")
                .exits(0);
        Program reader = prisec("subscribe --credentials late --url MQTT --topic state/# --count 1 --json")
                .until("DENIED");

        gateway.setLevel("home", "late", "GUEST");

        assertThat(reader.exits(0).out().replaceAll("\\d{4}-[\\d-]{5}T[\\d:]{8}Z", "DATE"))
                .isEqualTo("""
                {"topic":"state/t","writer":"writer","writerProven":true,"sealedAt":"DATE",\
                "suite":"SPECK128-128-CCM-8","retained":true,"payload":"MjEuNQ=="}
                """);
    }

    @Test
    void aRefusedLineEndsTheCommandWhileItsInputStaysOpen() throws Exception {
        Program writer = prisec("publish --credentials blocked --url MQTT --topic events/a --lines")
                .type("a\n");

        assertThat(writer.exits(3).err()).startsWith("prisec: DENIED: line 1: ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            publish --credentials blocked --url COAP --topic events/a --message x         | 3 | DENIED
            publish --credentials writer --url MQTT --topic events/a --message x --retain | 3 | NOT_RETAINABLE
            publish --credentials writer --url MQTT --topic events/+ --message x          | 2 | has a wildcard
            publish --credentials missing --url MQTT --topic events/a --message x         | 2 | missing: there is no such file
            publish --credentials writer --url HTTP --topic events/a --message x          | 2 | expected mqtt://
            subscribe --credentials reader --url MQTT --topic nowhere                     | 3 | NO_CHANNEL
            publish -h 127.0.0.1 -t a -m 1                                                | 2 | '127.0.0.1'
            apply writer --url HTTP --c-headers                                           | 2 | add --credentials-dir
            export --url MQTT                                                             | 2 | REST address
            apply writer --url HTTP                                                       | 2 | writer: version: unknown field
            """)
    void aFailureHasItsStatusAndItsCause(String command, int status, String cause) throws Exception {
        Program program = prisec(command).exits(status);

        assertThat(program.err()).containsOnlyOnce(cause).doesNotContain("Exception");
        assertThat(program.out()).isEmpty();
    }

    @Test
    void aFileThatFillsTheHeapGetsAdviceAndNoStackTrace() throws Exception {
        Files.writeString(directory.resolve("wide"), "[" + "{},".repeat(2_000_000) + "{}]");
        variables.put("JDK_JAVA_OPTIONS", "-Xmx48m");

        Program program = prisec("publish --credentials wide --url MQTT --topic events/a --message x");

        assertThat(program.exits(1).err()).contains("prisec: out of memory").doesNotContain("\tat ");
    }

    @Test
    void applyWritesCredentialsOnceAndTakesWhatExportGives() throws Exception {
        Files.writeString(directory.resolve("devices.csv"), "id,profile,environment,level\r\nnew,esp32,home,basic\r\n");
        Path file = Files.createDirectory(directory.resolve("issued")).resolve("new.json");
        Files.writeString(file, "another gateway's");
        String apply = "apply devices.csv --url HTTP --credentials-dir issued --c-headers";

        assertThat(prisec(apply + " --dry-run").exits(0).out()).contains("3 would change");
        assertThat(prisec(apply).exits(0).out()).contains("3 changed");
        assertThat(prisec(apply).exits(0).out()).startsWith("0 changed, 2 unchanged");

        assertThat(Files.getPosixFilePermissions(file)).hasSize(2);
        assertThat(file.resolveSibling("new.json.old1")).hasContent("another gateway's");
        assertThat(file.resolveSibling("new.h")).content().contains("#define PRISEC_DEVICE_ID \"new\"");
        assertThat(Files.getPosixFilePermissions(file.resolveSibling("new.h"))).hasSize(2);
        prisec("publish --credentials issued/new.json --url MQTT --topic events/a --message x")
                .exits(0);
        prisec("export site.yaml --url HTTP").exits(0);
        assertThat(prisec("apply site.yaml --url HTTP").exits(0).out()).startsWith("0 changed");
    }

    @Test
    void credentialsThatCannotBeWrittenAreRevoked() throws Exception {
        Files.writeString(directory.resolve("pair.csv"), "id,profile\nkept,esp32\nlost,esp32\n");
        Files.createDirectories(directory.resolve("obstructed/lost.json.new/in-the-way"));

        assertThat(prisec("apply pair.csv --url HTTP --credentials-dir obstructed")
                        .exits(1)
                        .err())
                .contains("1 credentials could not be written");

        gateway.get("devices/kept/credentials");
        gateway.call("GET", "devices/lost/credentials", null).expect(404);
    }

    @Test
    void applyFinishesARunThatWasCutOffAndNamesWhatIsLost() throws Exception {
        Files.writeString(directory.resolve("cut.csv"), "id,profile\nwaiting,esp32\nunsent,esp32\n");
        gateway.put("devices/waiting", "{'profile': 'esp32'}");
        gateway.put("devices/unsent", "{'profile': 'esp32'}");
        gateway.post("devices/unsent/credentials", null);
        String issued = gateway.post("devices/waiting/credentials", null).body();
        Path cut = Files.createDirectory(directory.resolve("cut"));
        String stale = issued.replace("waiting", "mended");
        Files.writeString(
                cut.resolve(".unwritten"), "{\"cHeaders\": true, \"credentials\": [" + issued + "," + stale + "]}");
        Files.writeString(cut.resolve("mended.json"), "newer");

        Program again = prisec("apply cut.csv --url HTTP --credentials-dir cut").exits(0);

        assertThat(cut.toFile().list()).containsExactlyInAnyOrder("waiting.json", "waiting.h", "mended.json");
        assertThat(cut.resolve("mended.json")).hasContent("newer");
        assertThat(again.out()).startsWith("Wrote 1 credentials");
        assertThat(Json.parse(Files.readString(cut.resolve("waiting.json")))).isEqualTo(Json.parse(issued));
        assertThat(again.err()).contains("1 of these devices, such as unsent", "--reissue-missing");
    }

    @Test
    void aBackupReplacesOnlyABackupAndIsRestoredAndRotatedUnderTheVariablesOfServe() throws Exception {
        Path key = Files.copy(gateway.directory().resolve("master-key"), directory.resolve("key"));
        assertThat(prisec("backup key --url HTTP").exits(2).err()).contains("key: that exists and is not a backup");
        assertThat(key).hasSameBinaryContentAs(gateway.directory().resolve("master-key"));
        prisec("backup site.backup --url HTTP").exits(0);
        assertThat(prisec("backup site.backup --url HTTP").exits(0).out())
                .contains("with " + gateway.get("summary").text("devices") + " devices");
        try (TestGateway empty = TestGateway.start(Map.of("prisec.admin-token", gateway.adminToken()))) {
            assertThat(prisec("backup site.backup --url " + empty.httpUrl())
                            .exits(2)
                            .err())
                    .contains("the gateway has none, so it is kept");
        }

        variables.put("PRISEC_DATABASE", "jdbc:h2:file:./pa$$word");
        prisec("restore site.backup --data restored --master-key key").exits(0);
        assertThat(directory.resolve("pa$$word.mv.db")).exists();

        Files.delete(directory.resolve("restored/master-key"));
        variables.put("PRISEC_MASTER_KEY", "key");
        assertThat(prisec("rotate-master-key --data restored --to next")
                        .exits(0)
                        .out())
                .contains("now wrapped under next");
    }

    @Test
    void aWrongTokenIsNamedAndNotRepeated() throws Exception {
        variables.put("PRISEC_TOKEN", "sesame");

        assertThat(prisec("export --url HTTP").exits(1).err()).contains("token").doesNotContain("sesame");
    }

    private Program prisec(String arguments) throws IOException {
        Map<String, String> urls =
                Map.of("MQTT", gateway.mqttUrl(), "COAP", gateway.coapUrl(), "HTTP", gateway.httpUrl());
        List<String> command = new ArrayList<>(Program.PRISEC);
        Stream.of(arguments.split(" ")).forEach(word -> command.add(urls.getOrDefault(word, word)));
        Program program = new Program(directory, variables, command);
        programs.add(program);
        return program;
    }
}
