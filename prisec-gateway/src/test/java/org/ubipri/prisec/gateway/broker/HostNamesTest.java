package org.ubipri.prisec.gateway.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.files.PemFiles;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;

/** Names and addresses under TLS. The client is a process of its own, whose only resolver is a file of loopback names. */
class HostNamesTest {
    private static final String HOSTS = """
            127.0.0.1 home_gateway_1 gateway gateway.test gateway.test. xn--kche-0ra.test other.test
            127.0.0.1 my_broker.home.test a.b.home.test home.test
            127.0.0.2 twice.home.test
            127.0.0.1 twice.home.test
            """;

    /** The subject and the alternative names of each listener's certificate. */
    private static final Map<String, List<String>> CERTIFICATES = Map.of(
            "LISTED",
            List.of(
                    "/CN=other.test",
                    "DNS:Home_Gateway_1,DNS:gateway.test,DNS:xn--kche-0ra.test,DNS:*.home.test,DNS:*.test,"
                            + "IP:127.0.0.1,IP:::1"),
            "NAMED",
            List.of("/CN=other.test/CN=home_gateway_1", "email:a@home.test"),
            "NUMBERED",
            List.of("/CN=127.0.0.1", "email:a@home.test"),
            "ELSEWHERE",
            List.of("/CN=127.0.0.1", "IP:127.0.0.9,DNS:127.0.0.1"));

    private static final Map<String, Integer> PORTS = new HashMap<>();

    @AutoClose
    private static Mosquitto broker;

    private static Process client;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        Pki pki = new Pki(directory);
        List<String> settings = new ArrayList<>();
        for (var each : CERTIFICATES.entrySet()) {
            String name = each.getKey();
            pki.openssl(
                    "req -x509 -nodes -newkey %2$s -CA ca.crt -CAkey ca.key -subj %3$s -addext subjectAltName=%4$s"
                            + " -keyout %1$s.key -out %1$s.crt",
                    name, Pki.EC, each.getValue().get(0), each.getValue().get(1));
            PORTS.put(name, Mosquitto.freePort());
            settings.addAll(List.of("listener " + PORTS.get(name) + " 127.0.0.1", pki.listener(name)));
        }
        if (hasIpv6()) {
            settings.addAll(List.of("listener " + PORTS.get("LISTED") + " ::1", pki.listener("LISTED")));
        }
        broker = Mosquitto.start(settings.toArray(String[]::new));
        client = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djdk.net.hosts.file=" + Files.writeString(pki.file("hosts"), HOSTS),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Client.class.getName(),
                        pki.file("ca.crt").toString())
                .redirectErrorStream(true)
                .start();
    }

    @AfterAll
    static void stop() {
        if (client != null) {
            client.destroy();
        }
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            home_gateway_1,      LISTED,    connected
            GATEWAY.Test,        LISTED,    connected
            gateway.test.,       LISTED,    connected
            Küche.test,          LISTED,    connected
            my_broker.home.test, LISTED,    connected
            twice.home.test,     LISTED,    connected
            127.1,               LISTED,    connected
            [::1],               LISTED,    connected
            [0:0::0001%1],       LISTED,    connected
            [::1%251],           LISTED,    connected
            home_gateway_1,      NAMED,     connected
            127.0.0.1,           NUMBERED,  connected
            a.b.home.test,       LISTED,    is for another host
            home.test,           LISTED,    is for another host
            other.test,          LISTED,    is for another host
            other.test,          NAMED,     is for another host
            127.0.0.1,           NAMED,     is for another host
            127.0.0.1,           ELSEWHERE, is for another host
            absent.test,         LISTED,    the host is unknown
            """)
    void aCertificateIsForTheHostsThatItNames(String host, String listener, String outcome) throws Exception {
        assumeTrue(hasIpv6() || !host.startsWith("["), "this machine has no IPv6");
        ask("mqtts://" + host + ":" + PORTS.get(listener));

        assertThat(client.inputReader(UTF_8).readLine()).contains(outcome);
    }

    @ParameterizedTest
    @CsvSource({
        "home_gateway_1, home_gateway_1",
        "gateway, gateway",
        "Gateway.Test., gateway.test",
        "küche.test, xn--kche-0ra.test",
        "127.0.0.1,"
    })
    void theHandshakeAsksForANameAndNeverForAnAddress(String host, String name) throws Exception {
        String hello;
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            ask("mqtts://" + host + ":" + server.getLocalPort());
            try (Socket peer = server.accept()) {
                byte[] header = peer.getInputStream().readNBytes(5);
                hello = new String(peer.getInputStream().readNBytes(header[3] << 8 | header[4] & 0xff), ISO_8859_1);
            }
        }
        client.inputReader(UTF_8).readLine();

        if (name == null) {
            assertThat(hello).doesNotContain(host);
        } else {
            assertThat(hello).contains("\0\0" + (char) name.length() + name);
        }
    }

    private static boolean hasIpv6() throws IOException {
        return NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null;
    }

    private static void ask(String url) {
        new PrintWriter(client.outputWriter(UTF_8), true).println(url);
    }

    /** Takes the CA's file, and prints how it fares with each URL that it reads. */
    static final class Client {
        public static void main(String[] arguments) {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(url -> {
                try {
                    BrokerAddress address =
                            BrokerAddress.parse(url).secured(PemFiles.client(Path.of(arguments[0]), null, null));
                    Connection.open(new Endpoint(address, null, Duration.ofMinutes(1), 1), arrival -> {})
                            .close();
                    System.out.println("connected");
                } catch (RuntimeException e) {
                    System.out.println(e.getMessage());
                }
            });
        }
    }
}
