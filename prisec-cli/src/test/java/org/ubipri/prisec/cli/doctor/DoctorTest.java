package org.ubipri.prisec.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cli.CommandRun;
import org.ubipri.prisec.gateway.testing.BrokerProcess;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.RabbitMq;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;

/** {@code prisec doctor} on real Mosquittos. */
class DoctorTest {
    private static final Path EXAMPLE_ACL = Path.of("../examples/mosquitto.acl").toAbsolutePath();
    private static final String FIVE = " --broker-mqtt-version 5";

    /** With no limit, Mosquitto 2.0.11 hangs up after each refusal. */
    private static final String USUAL_QUEUE = "max_queued_messages 1000";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"", FIVE})
    void aGoodBrokerPassesEveryCheck(String version) {
        try (Mosquitto broker = Mosquitto.start()) {
            CommandRun run = doctor(broker, version);

            assertThat(run.out().lines().filter(line -> line.startsWith("ok "))).hasSize(11);
            assertThat(run.out()).contains("No problem was found.");
            assertThat(run.status()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            allow_anonymous false    |                 | problem login           | wants a login
            max_connections 3        |                 | problem client ids      | took [34] of the 5
            max_qos 0                |                 | problem messages        | QoS 1
            retain_available false   |                 | problem retained values | retain_available true
            max_packet_size 1000     |                 | problem packet size     | only about 9\\d\\d bytes
            max_packet_size 100000   |                 | warning packet size     | up to about 9\\d,\\d+ bytes
            message_size_limit 50000 |                 | warning packet size     | up to about 4\\d,\\d+ bytes
            message_size_limit 50000 | --payload 64KB  | problem packet size     | message_size_limit
            max_packet_size 2000000  | --payload 16MiB | problem packet size     | up to about 1,9\\d\\d,\\d+ bytes
            max_queued_messages 5    |                 | problem sessions        | kept 5 of 20
            """)
    void eachWrongSettingIsNamedInBothVersions(String setting, String options, String finding, String words) {
        for (String version : List.of("", FIVE)) {
            try (Mosquitto broker = Mosquitto.start(USUAL_QUEUE, setting)) {
                String patience = setting.contains("queued") ? " --timeout 3" : "";
                CommandRun run = doctor(broker, version + patience + (options == null ? "" : " " + options));

                assertThat(findings(run))
                        .filteredOn(line -> line.matches("(problem|warning) .*"))
                        .as(run.out())
                        .last()
                        .asString()
                        .startsWith(finding)
                        .containsPattern(words);
                assertThat(run.status()).isEqualTo(finding.startsWith("problem") ? 1 : 0);
            }
        }
    }

    @Test
    void aBrokerWithoutQos1HasOneProblem() {
        try (Mosquitto broker = Mosquitto.start(USUAL_QUEUE, "max_qos 0")) {
            assertThat(findings(doctor(broker, "")))
                    .filteredOn(line -> line.startsWith("problem"))
                    .singleElement()
                    .asString()
                    .contains("max_qos");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", FIVE})
    void theExampleAclHasNoProblem(String version) throws Exception {
        try (Mosquitto broker = guarded("acl_file " + EXAMPLE_ACL)) {
            CommandRun run = doctor(broker, login() + version);

            assertThat(findings(run))
                    .filteredOn(line -> !line.startsWith("ok "))
                    .singleElement()
                    .asString()
                    .startsWith("unknown link requests");
            assertThat(run.status()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            topic write prisec/+/down         |                         | link replies  | write prisec/+/down
            topic read prisec/+/up            | topic write prisec/+/up | link requests | read prisec/+/up
            topic readwrite prisec/_gateway/+ |                         | messages      | prisec/_gateway/+
            """)
    void aMissingRuleIsNamed(String rule, String replacement, String check, String cure) throws Exception {
        String rules = Files.readString(EXAMPLE_ACL).replace(rule, replacement == null ? "" : replacement);
        try (Mosquitto broker = guarded("acl_file " + Files.writeString(directory.resolve("acl"), rules))) {
            CommandRun run = doctor(broker, login() + " --timeout 3");

            assertThat(problems(run)).singleElement().asString().contains("problem " + check, cure);
            assertThat(run.status()).isOne();
        }
    }

    @Test
    void aRefusedSubscriptionIsNamed() throws Exception {
        String rules = Mosquitto.refusingSubscriptions(directory, "_gateway", "sesame", "prisec/+/up");
        try (Mosquitto broker = Mosquitto.start(rules)) {
            assertThat(problems(doctor(broker, login())))
                    .singleElement()
                    .asString()
                    .contains("link requests", "read prisec/+/up");
        }
    }

    @Test
    void aTakeoverIsAnnouncedAndEndsTheChecksUnlessOneConnectionIsAskedFor() throws Exception {
        try (Mosquitto broker = guarded("use_username_as_clientid true")) {
            CommandRun several = doctor(broker, login());
            CommandRun one = doctor(broker, login() + " --broker-one-connection");

            assertThat(several.err()).contains("disconnects a gateway");
            assertThat(findings(several))
                    .hasSize(2)
                    .last()
                    .asString()
                    .contains("problem client ids", "--broker-one-connection");
            assertThat(several.status()).isOne();
            assertThat(one.status()).as(one.out()).isZero();
        }
    }

    @Test
    void theUsersOwnClientIdIsTakenOnlyWhereNoOtherWorksAndAfterANotice() throws Exception {
        String plugin = Mosquitto.refusingSubscriptions(directory, "_gateway", "sesame", "unused");
        Path rules = directory.resolve("rules.json");
        Files.writeString(rules, Files.readString(rules).replace("\"username\"", "\"clientid\": \"gw\", \"username\""));
        try (Mosquitto broker = Mosquitto.start(plugin)) {
            CommandRun several = doctor(broker, login() + " --broker-client-id gw");
            assertThat(several.status()).isOne();
            assertThat(broker.log()).doesNotContain(" as gw ");

            CommandRun one = doctor(broker, login() + " --broker-client-id gw --broker-one-connection");
            assertThat(one.err()).contains("uses 'gw' itself");
            assertThat(one.status()).as(one.out()).isZero();
        }
    }

    @Test
    void rabbitMqsLimitsAreWarnings() throws Exception {
        try (BrokerProcess rabbit = RabbitMq.start()) {
            String doctor = "doctor --timeout 5 --broker " + rabbit.url() + login(RabbitMq.USER, RabbitMq.PASSWORD);
            CommandRun run = CommandRun.run(doctor);

            assertThat(findings(run))
                    .anyMatch(line -> line.matches("warning topic names it renames .*\\.dot to .*/dot'.*"))
                    .anyMatch(line -> line.startsWith("warning shared subscriptions"));
            assertThat(run.status()).as(run.out()).isZero();
            // It has MQTT 5 from version 3.13.
            if (findings(run).stream().anyMatch(line -> line.startsWith("warning MQTT 5"))) {
                assertThat(CommandRun.run(doctor + FIVE).out()).contains("it has only MQTT 3.1.1");
            }
        }
    }

    @Test
    void aWrongPasswordOrCaIsNamed() throws Exception {
        Pki pki = new Pki(directory);
        pki.issue("server", Pki.EC, "ca", 2);
        try (Mosquitto broker = guarded(pki.listener("server"))) {
            String doctor = "doctor --broker mqtts://127.0.0.1:" + broker.port();
            String ca = " --broker-ca " + pki.file("ca.crt");

            assertThat(CommandRun.run(doctor + ca + login()).status()).isZero();
            assertThat(CommandRun.run(doctor + ca + " --broker-user _gateway").out())
                    .contains("refused the login of '_gateway'");
            assertThat(CommandRun.run(doctor + login() + " --broker-ca", pki.file("stranger.crt"))
                            .out())
                    .contains("not from the CA")
                    .doesNotContain("sesame");
        }
    }

    @Test
    void itLeavesNothingBehindAndARunningSiteAlone() throws Exception {
        try (Mosquitto broker = Mosquitto.start("log_type all")) {
            Endpoint endpoint = new Endpoint(BrokerAddress.parse(broker.url()), null, Duration.ofMinutes(1), 16);
            Connection gateway =
                    Connection.openSession(endpoint, new BrokerSession("gw", false, null), null, arrival -> {});
            gateway.subscribeAndWait("$share/prisec/prisec/+/up");
            gateway.publish("prisec/_gateway/kept", "value".getBytes(UTF_8), true, agreed -> {});

            assertThat(doctor(broker, " --broker-client-id gw").status()).isZero();

            assertThat(gateway.answersPing(Duration.ofMinutes(1))).isTrue();
            gateway.close();
            String log = broker.log();
            assertThat(log.lines().filter(line -> line.matches(".*\\s\\$share/prisec/.*QoS.*")))
                    .hasSize(1);
            assertThat(retainedTopics(endpoint)).containsExactly("prisec/_gateway/kept");
            List<String> sessions = Pattern.compile(" as (\\S+) \\(p\\d, c0")
                    .matcher(log)
                    .results()
                    .map(connected -> connected.group(1))
                    .distinct()
                    .toList();
            assertThat(sessions).singleElement().satisfies(id -> {
                Connection again = Connection.openSession(endpoint, new BrokerSession(id, true, null), null, any -> {});
                assertThat(again.resumed()).isFalse();
                again.close();
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--payload 17MB", "--payload much", "--timeout 0", "--broker-mqtt-version 4"})
    void aWrongOptionIsNamedBeforeAnythingConnects(String option) throws IOException {
        CommandRun run = CommandRun.run("doctor --broker mqtt://127.0.0.1:" + Mosquitto.freePort() + " " + option);

        assertThat(run.err()).contains(option.substring(0, option.indexOf(' ')));
        assertThat(run.status()).isEqualTo(2);
    }

    /** Mosquitto sends retained values ahead of what is published after the subscription. */
    private static List<String> retainedTopics(Endpoint endpoint) throws InterruptedException {
        BlockingQueue<String> topics = new LinkedBlockingQueue<>();
        Connection reader = Connection.open(endpoint, arrival -> topics.add(arrival.topic()));
        reader.subscribeAndWait("#");
        reader.publish("end", new byte[1], false, agreed -> {});
        List<String> retained = new ArrayList<>();
        for (String topic; !(topic = topics.poll(1, TimeUnit.MINUTES)).equals("end"); ) {
            retained.add(topic);
        }
        reader.close();
        return retained;
    }

    private Mosquitto guarded(String setting) throws Exception {
        return Mosquitto.start(
                USUAL_QUEUE, setting, Mosquitto.logins(directory.resolve("users"), Map.of("_gateway", "sesame")));
    }

    private String login() throws IOException {
        return login("_gateway", "sesame");
    }

    private String login(String user, String password) throws IOException {
        Path file = Files.writeString(directory.resolve("password"), password);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        return " --broker-user " + user + " --broker-password-file " + file;
    }

    private static CommandRun doctor(Mosquitto broker, String options) {
        return CommandRun.run("doctor --broker " + broker.url() + options);
    }

    private static List<String> findings(CommandRun run) {
        return run.out()
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .map(line -> line.replaceAll(" +", " "))
                .toList();
    }

    private static List<String> problems(CommandRun run) {
        return findings(run).stream().filter(line -> line.startsWith("problem")).toList();
    }
}
