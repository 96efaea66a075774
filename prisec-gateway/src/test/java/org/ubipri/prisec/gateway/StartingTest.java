package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.testing.SelfSigned;
import org.ubipri.prisec.gateway.testing.TestGateway;

/** Each way that a start can fail gives one line that says how to fix it, and leaves nothing open. */
class StartingTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            prisec.data               | ' '              | --data
            prisec.http-port          | 70000            | prisec.http-port: expected a whole number from 0 to 65535
            prisec.bind               | 127.0.0.1:80     | with no port
            prisec.broker             | tcp://127.0.0.1  | write mqtt://HOST:PORT
            prisec.broker-user        | me               | add --broker
            prisec.broker-ca          | ca.crt           | add --broker
            prisec.broker-password    | sesame           | needs a user
            prisec.database           | jdbc:x:sesame    | jdbc:postgresql:
            prisec.master-key         | no-such-file     | openssl rand -hex 32
            prisec.admin-token        | open sesame      | one word
            prisec.limits.rest-body   | lots             | such as 512KB
            prisec.limits.active-key  | 5                | did you mean prisec.limits.active-keys
            """)
    void refusesABadSetting(String name, String value, String words) {
        assertThat(refusal(name, value)).contains(words).doesNotContain("sesame");
    }

    @Test
    void refusesATakenPortAndThenStartsOnAFreeOne() throws IOException {
        try (ServerSocket tcp = new ServerSocket(0, 1, LOOPBACK);
                DatagramSocket udp = new DatagramSocket(0, LOOPBACK)) {
            assertThat(refusal("prisec.http-port", "" + tcp.getLocalPort())).contains("HTTP", "" + tcp.getLocalPort());
            assertThat(refusal("prisec.mqtt-port", "" + tcp.getLocalPort())).contains("MQTT", "" + tcp.getLocalPort());
            assertThat(refusal("prisec.coap-port", "" + udp.getLocalPort())).contains("CoAP", "" + udp.getLocalPort());
        }

        try (Gateway first = Gateway.start(TestGateway.onFreePorts(directory))) {
            assertThat(refusal("prisec.bind", "127.0.0.1")).contains("in use by another gateway");
        }
    }

    @Test
    void refusesAWrongOrLostMasterKeyAndChangesNothing() throws IOException {
        try (DataDirectory data = DataDirectory.claim(directory)) {
            Database.open(data, null, null, new SimpleMeterRegistry()).close();
        }
        byte[] before = Files.readAllBytes(directory.resolve("prisec.mv.db"));
        Path moved = Files.move(directory.resolve("master-key"), directory.resolve("moved"));
        Path other = Files.writeString(directory.resolve("other"), "ab".repeat(32));

        assertThat(refusal("prisec.master-key", "")).contains("is missing", "put it back");
        assertThat(refusal("prisec.master-key", other.toString())).contains("is not the one");
        assertThat(refusal("prisec.master-key", Files.writeString(other, "abcd").toString()))
                .contains("64")
                .doesNotContain("abcd");

        assertThat(directory.resolve("master-key")).doesNotExist();
        assertThat(directory.resolve("prisec.mv.db")).hasBinaryContent(before);
        // As PowerShell saves it.
        Files.writeString(moved, Files.readString(moved).strip() + "\r\n", StandardCharsets.UTF_16);
        Gateway.start(with("prisec.master-key", moved.toString())).close();
    }

    @Test
    void refusesADirectoryOrDatabaseThatCannotBeUsed() throws IOException {
        Path file = Files.writeString(directory.resolve("prisec.mv.db"), "not a database\n".repeat(1000));

        assertThat(refusal("prisec.data", file.resolve("data").toString())).contains("that you can write to");
        assertThat(refusal("prisec.data", directory.toString())).contains("cannot be opened");
        assertThat(file).content().startsWith("not a database");
    }

    @Test
    void keepsItsDataInTheDatabaseThatIsNamed() {
        try (TestGateway gateway =
                TestGateway.start(Map.of("prisec.database", "jdbc:h2:file:" + directory.resolve("own")))) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.restart();

            assertThat(gateway.get("environments").each("id")).containsExactly("home");
            assertThat(directory.resolve("own.mv.db")).exists();
            assertThat(gateway.directory().resolve("prisec.mv.db")).doesNotExist();
        }
    }

    @Test
    void servesHttpsWithSpringBootsOwnProperties() throws Exception {
        SelfSigned certificate = new SelfSigned(directory, "127.0.0.1");
        Map<String, String> properties = with("server.ssl.certificate", certificate.file.toString());
        properties.put("server.ssl.certificate-private-key", certificate.keyFile.toString());

        try (Gateway gateway = Gateway.start(properties)) {
            HttpResponse<String> health = HttpClient.newBuilder()
                    .sslContext(certificate.trusting())
                    .build()
                    .send(
                            HttpRequest.newBuilder(URI.create(gateway.httpUrl() + "/actuator/health"))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());

            assertThat(gateway.httpUrl()).startsWith("https://");
            assertThat(health.statusCode()).isEqualTo(200);
        }
    }

    @Test
    void startsAndFailsWithoutPrinting() throws IOException {
        PrintStream out = System.out;
        PrintStream err = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (ServerSocket taken = new ServerSocket(0, 1, LOOPBACK)) {
            System.setOut(new PrintStream(printed, true, UTF_8));
            System.setErr(System.out);
            refusal("prisec.http-port", "" + taken.getLocalPort());
            refusal("prisec.mqtt-port", "" + taken.getLocalPort());
            Gateway.start(TestGateway.onFreePorts(directory)).close();
        } finally {
            System.setOut(out);
            System.setErr(err);
        }

        assertThat(printed.toString(UTF_8)).isEmpty();
    }

    private String refusal(String name, String value) {
        Throwable failure =
                catchThrowable(() -> Gateway.start(with(name, value)).close());
        assertThat(failure).isNotNull();
        assertThat(failure.getMessage()).hasLineCount(1).doesNotContain("Exception");
        return failure.getMessage();
    }

    private Map<String, String> with(String name, String value) {
        Map<String, String> properties = new HashMap<>(TestGateway.onFreePorts(directory));
        properties.put(name, value);
        return properties;
    }
}
