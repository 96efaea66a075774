package org.ubipri.prisec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.gateway.testing.WrongPorts;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** The commands and the library against a broker that wants TLS, a client certificate and a login. */
class NetworksTest {
    private static final String TRUST = " --broker-ca @ca.crt";
    private static final String SHOW = " --broker-cert @client.crt --broker-key @client.key";
    private static final String LOG_IN = " --broker-user site --broker-password-file @password";

    @TempDir
    static Path directory;

    static Pki pki;

    @AutoClose
    static WrongPorts ports;

    @AutoClose
    static Mosquitto broker;

    @AutoClose
    static Mosquitto local;

    @AutoClose
    static TestGateway gateway;

    @BeforeAll
    static void start() throws Exception {
        pki = new Pki(directory);
        pki.issue("server", Pki.EC, "middle", 2);
        pki.issue("client", Pki.EC, "middle", 2);
        pki.issue("foreign", Pki.EC, "stranger", 2);
        pki.issue("old", Pki.EC, "ca", 0);
        Files.writeString(pki.file("password"), "sesame\r\n");
        Files.writeString(pki.file("guess"), "barley\n");
        ports = new WrongPorts();
        local = Mosquitto.start();
        broker = Mosquitto.start(
                pki.listener("server"),
                "require_certificate true",
                Mosquitto.logins(pki.file("passwords"), Map.of("site", "sesame")));
        gateway = TestGateway.start(Map.of(
                "prisec.broker", expand("mqtts://BROKER"),
                "prisec.broker-ca", expand("@ca.crt"),
                "prisec.broker-cert", expand("@client.crt"),
                "prisec.broker-key", expand("@client.key"),
                "prisec.broker-user", "site",
                "prisec.broker-password-file", expand("@password"),
                "prisec.broker-mqtt-version", "5"));
        gateway.put("environments/home", "{'type': 'PRIVATE'}");
        gateway.openChannel("state", "home", "state/#", "state");
        Files.writeString(pki.file("replaced.json"), gateway.enrol("phone", "esp32", "home", "BASIC"));
        Files.writeString(
                pki.file("phone.json"),
                gateway.post("devices/phone/credentials", null).body());
    }

    @Test
    void aCommandAndTheLibraryMeetThroughIt() throws Exception {
        MqttOptions options = MqttOptions.defaults()
                .withClient(ClientOptions.defaults().withTimeout(Duration.ofMinutes(1)))
                .withCertificateAuthority(pki.text("ca.crt"))
                .withClientCertificate(pki.text("client.crt"), pki.text("client.key"))
                .withLogin("site", "sesame");
        CompletableFuture<Message> received = new CompletableFuture<>();
        try (PrisecClient reader =
                PrisecMqtt.connect(expand("mqtts://BROKER"), Credentials.parse(pki.text("phone.json")), options)) {
            reader.subscribe("state/#", received::complete);

            assertThat(run("publish --credentials @phone.json --topic state/heat --message on --timeout 60"
                            + " --broker-mqtt-version 5 --url mqtts://BROKER" + TRUST + SHOW + LOG_IN))
                    .isEqualTo(new CommandRun(0, "", ""));
            assertThat(received.get(1, MINUTES).payload()).asString(UTF_8).isEqualTo("on");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mqtts://BROKER TRUST SHOW --broker-user site --broker-password-file @guess | refused the login of 'site'
            mqtt://REFUSING                                                    | that the broker runs
            mqtt://TAKEN                                                       | does not answer in MQTT
            mqtt://BROKER                                                      | whether it needs mqtts://
            mqtts://TAKEN                                                      | check that the port speaks TLS
            mqtts://BROKER --broker-ca @stranger.crt                           | not from the CA that was given
            mqtts://BROKER                                                     | give the file of the CA
            mqtts://localhost:PORT TRUST SHOW                                  | is for another host
            mqtts://BROKER TRUST                                               | a client certificate
            mqtts://BROKER TRUST --broker-cert @foreign.crt --broker-key @foreign.key | client certificate
            mqtts://BROKER TRUST --broker-cert @old.crt --broker-key @old.key  | the certificate expired
            mqtts://BROKER TRUST --broker-cert @client.crt --broker-key @old.key | does not match the certificate
            mqtt://BROKER TRUST                                                | write mqtts://
            """)
    void eachCommandNamesTheCauseAndTheCure(String row, String words) {
        String how = row.replace(" TRUST", TRUST).replace(" SHOW", SHOW);
        for (String command : commands(how)) {
            assertFails(command, words);
        }
    }

    /** With the usual timeouts, and so side by side. */
    @Test
    void eachCommandGivesUpOnSilence() {
        String outdated = " --credentials @replaced.json --url mqtts://BROKER" + TRUST + SHOW + LOG_IN;
        Map<String, String> expected = new HashMap<>();
        commands("mqtt://SILENT").forEach(command -> expected.put(command, "no answer in time"));
        Stream.of("publish --topic state/a --message m", "subscribe --topic #", "relay --seal # --plain mqtt://LOCAL")
                .forEach(command -> expected.put(command + outdated, "that the credentials are current"));

        expected.entrySet().stream()
                .map(each -> CompletableFuture.runAsync(
                        () -> assertFails(each.getKey(), each.getValue()), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --bind 0.0.0.0                                                   | --allow-no-tls
            --bind 0.0.0.0 --tls-cert @server.crt --tls-key @server.key --set server.ssl.enabled=false | --allow-no-tls
            --tls-cert @old.crt --tls-key @old.key                           | the certificate expired
            --tls-cert @server.crt --tls-key @client.key                     | does not match the certificate
            --tls-key @server.key                                            | needs its certificate
            --tls-cert @server.crt --tls-key @server.key --set server.ssl.certificate=@old.crt | keep one
            --broker-cert @client.crt                                        | add --broker URL
            """)
    void serveRefusesAnUnsafeOrBrokenSetUp(String options, String words) {
        assertFails("serve --data @data --http-port 0 --coap-port 0 --mqtt-port 0 " + options, words);
    }

    @Test
    void serveNamesAPortInUse() {
        assertFails("serve --data @data --http-port 0 --coap-port 0 --mqtt-port " + ports.taken(), "--mqtt-port");
        assertFails("serve --data @data --mqtt-port 0 --coap-port 0 --http-port " + ports.taken(), "--http-port");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --plain mqtt://LOCAL                                | add --topic FILTER
            --plain mqtt://LOCAL --seal a/# --seal +/b          | overlaps
            --plain mqtt://LOCAL --seal a/# --will-topic b --online-from-plain | that a --seal filter matches
            --topic # --plain mqtts://BROKER PLAIN              | name a separate broker
            """)
    void relayRefusesAPlanThatCannotWork(String options, String words) {
        assertFails(
                "relay --credentials @phone.json --url mqtts://BROKER" + TRUST + SHOW + LOG_IN + " "
                        + options.replace(" PLAIN", (TRUST + SHOW + LOG_IN).replace("--broker-", "--plain-")),
                words);
    }

    @Test
    void beyondLoopbackSpringBootsOwnTlsStartsWithAWarningAndNoTlsMustBeAskedFor() {
        assertThat(startBeyondLoopback(
                        "server.ssl.certificate", expand("@server.crt"),
                        "server.ssl.certificate-private-key", expand("@server.key")))
                .contains("https://", "mqtt://", "broker has no TLS", "--tls-cert");
        assertThat(startBeyondLoopback("prisec.allow-no-tls", "true")).matches("http://\\S+ mqtt://\\S+");
    }

    /** Returns what it logged, and its URLs. */
    private static String startBeyondLoopback(String... settings) {
        Map<String, String> properties = new HashMap<>(TestGateway.onFreePorts(pki.file("wide")));
        properties.put("prisec.bind", "0.0.0.0");
        for (int i = 0; i < settings.length; i += 2) {
            properties.put(settings[i], settings[i + 1]);
        }
        PrintStream err = System.err;
        ByteArrayOutputStream logged = new ByteArrayOutputStream();
        System.setErr(new PrintStream(logged, true, UTF_8));
        try (Gateway wide = Gateway.start(properties)) {
            return logged.toString(UTF_8) + wide.httpUrl() + " " + wide.mqttUrl();
        } finally {
            System.setErr(err);
        }
    }

    /** Each place where a command names a broker. */
    private static List<String> commands(String how) {
        String device = " --credentials @phone.json --topic state/heat --url ";
        return List.of(
                "serve --data @data --http-port 0 --coap-port 0 --broker " + how,
                "publish --message on" + device + how,
                "subscribe" + device + how,
                "relay --plain mqtt://LOCAL" + device + how,
                "relay" + device + "mqtts://BROKER" + TRUST + SHOW + LOG_IN + " --plain "
                        + how.replace("--broker-", "--plain-"));
    }

    private static void assertFails(String command, String words) {
        CommandRun run = run(command);
        assertThat(run.status()).as(command).isIn(1, 2);
        assertThat(run.err())
                .as(command)
                .contains(words, "; ")
                .hasLineCount(1)
                .doesNotContain("Exception", "sesame", "barley");
    }

    private static CommandRun run(String command) {
        List<String> words =
                Stream.of(command.split(" +")).map(NetworksTest::expand).toList();
        return CommandRun.run(words.get(0), words.subList(1, words.size()).toArray());
    }

    private static String expand(String word) {
        return word.replace("BROKER", "127.0.0.1:PORT")
                .replace("PORT", "" + broker.port())
                .replace("LOCAL", "127.0.0.1:" + local.port())
                .replace("REFUSING", "127.0.0.1:" + ports.refusing())
                .replace("SILENT", "127.0.0.1:" + ports.silent())
                .replace("TAKEN", "127.0.0.1:" + ports.taken())
                .replace("@", directory + "/");
    }
}
