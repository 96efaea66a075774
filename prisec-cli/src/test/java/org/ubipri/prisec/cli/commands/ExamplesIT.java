package org.ubipri.prisec.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TestGateway;

/** Each example as a process of its own, with only the libraries on its class path, against examples/site.yaml. */
class ExamplesIT {
    private static final Path EXAMPLES = Path.of("../examples").toAbsolutePath();

    @TempDir
    static Path directory;

    @AutoClose
    static TestGateway gateway;

    @BeforeAll
    static void applyTheExampleSite() throws Exception {
        gateway = TestGateway.start();
        List<String> apply = new ArrayList<>(Program.PRISEC);
        apply.addAll(List.of(
                "apply",
                EXAMPLES.resolve("site.yaml").toString(),
                "--url",
                gateway.httpUrl(),
                "--credentials-dir",
                "."));
        try (Program program = new Program(directory, Map.of("PRISEC_TOKEN", gateway.adminToken()), apply)) {
            program.exits(0);
        }
    }

    @Test
    void aDecisionAlone() throws Exception {
        assertThat(run("ChooseSuite", "redmi-note-3").lines())
                .hasSize(25)
                .first()
                .asString()
                .contains("AES-256-GCM");
    }

    @Test
    void aCalibrationOfTwoSuites() throws Exception {
        assertThat(run("Calibrate")).contains("\nAES-256-GCM,1024,", "\nCHACHA20-POLY1305,1024,");
    }

    @Test
    void aSharedSecretOverMqtt() throws Exception {
        try (Mosquitto broker = Mosquitto.start()) {
            assertThat(run("SharedSecretOverMqtt", "tcp://127.0.0.1:" + broker.port()))
                    .isEqualTo("the door is open");
        }
    }

    @Test
    void aSharedSecretOverCoap() throws Exception {
        assertThat(run("SharedSecretOverCoap").lines())
                .containsExactly("the door is open", "sent: 2.04", "replayed: 4.01");
    }

    @Test
    void anEnrolment() throws Exception {
        gateway.put("devices/tablet", "{'profile': 'auto'}");
        String invitation = gateway.post("devices/tablet/enrolment", null).text("invitation");
        assertThat(run("Enrol", invitation, gateway.mqttUrl())).isEqualTo("connected as tablet");
    }

    @Test
    void aDirectRequest() throws Exception {
        assertThat(run("DirectRequest", gateway.coapUrl(), ".")).isEqualTo("2.05 locked, as told to phone");
    }

    @Test
    void aMessageThroughTheGatewayOverCoap() throws Exception {
        assertThat(run("PublishOverCoap", gateway.coapUrl(), "hub.json")).isEqualTo("hub says 21.5");
    }

    @Test
    void aKeyServiceOfItsOwnWithNoSpring() throws Exception {
        try (var libraries = Files.list(EXAMPLES.resolve("target/lib"))) {
            assertThat(libraries).isNotEmpty().noneMatch(jar -> jar.toString().contains("spring"));
        }
        try (Mosquitto broker = Mosquitto.start()) {
            assertThat(run("OwnKeyService", broker.url())).startsWith("thermometer says 21.5 in ");
        }
    }

    @Test
    void entriesAndExitsWithAPresenceToken() throws Exception {
        Map<String, String> token = Map.of("PRISEC_TOKEN", gateway.token("presence"));
        run(token, "PassOnPresence", gateway.httpUrl(), "home", "visitor", "2");
        assertThat(gateway.get("environments/home/users/visitor").text("level")).isEqualTo("GUEST");

        run(token, "PassOnPresence", gateway.httpUrl(), "home", "visitor");
        gateway.call("GET", "environments/home/users/visitor", null).expect(404);
    }

    /** Each without the other version's Paho library. */
    @ParameterizedTest
    @CsvSource({
        "PublishAndSubscribe, mqtt, mqttv5, phone says 21.5",
        "PublishAsync, mqtt, mqttv3, 1000 delivered",
        "ClientWithOptions, mqtt, mqttv5, phone says hello",
        "OwnPaho3, tcp, mqttv5, phone says 21.5",
        "OwnPaho5, tcp, mqttv3, phone says 21.5"
    })
    void throughTheGateway(String example, String scheme, String leftOut, String expected) throws Exception {
        try (var libraries = Files.list(EXAMPLES.resolve("target/lib"))) {
            String path = libraries
                    .filter(jar -> !jar.getFileName().toString().contains(leftOut))
                    .map(Path::toString)
                    .collect(Collectors.joining(File.pathSeparator));
            String url = gateway.mqttUrl().replace("mqtt", scheme);
            assertThat(runWith(path, Map.of(), example, url, "phone.json")).isEqualTo(expected);
        }
    }

    private static String run(String example, String... arguments) throws Exception {
        return run(Map.of(), example, arguments);
    }

    private static String run(Map<String, String> variables, String example, String... arguments) throws Exception {
        return runWith(EXAMPLES + "/target/lib/*", variables, example, arguments);
    }

    private static String runWith(String libraries, Map<String, String> variables, String example, String... arguments)
            throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Program.PRISEC.get(0),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                EXAMPLES + "/target/examples.jar" + File.pathSeparator + libraries,
                "org.ubipri.prisec.examples." + example));
        command.addAll(List.of(arguments));
        try (Program program = new Program(directory, variables, command)) {
            return program.exits(0).out().strip();
        }
    }
}
