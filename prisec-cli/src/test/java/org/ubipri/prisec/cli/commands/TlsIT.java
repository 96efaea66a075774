package org.ubipri.prisec.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.WrongPorts;

/** The packaged commands against {@code serve --tls-cert}, whose certificate is from a private CA. */
class TlsIT {
    @TempDir
    static Path directory;

    @AutoClose
    static ServeProcess gateway;

    @BeforeAll
    static void serveTheExampleSite() throws Exception {
        Pki pki = new Pki(directory);
        pki.issue("server", "rsa:2048", "middle", 2);
        pki.openssl("pkey -traditional -in server.key -out pkcs1.key");
        Files.copy(Path.of("../examples/site.yaml"), pki.file("site.yaml"));
        gateway = new ServeProcess(directory, Map.of(), "--tls-cert", "server.crt", "--tls-key", "pkcs1.key");
        apply(gateway.adminToken(), gateway.httpUrl() + " --ca ca.crt --credentials-dir .")
                .exits(0);
    }

    @Test
    void aLargeFileAndARelayedCommandCrossTheEmbeddedBroker() throws Exception {
        assertThat(gateway.httpUrl()).startsWith("https://");
        assertThat(gateway.mqttUrl()).startsWith("mqtts://");
        byte[] large = new byte[1 << 20];
        new Random(5).nextBytes(large);
        Files.write(directory.resolve("large"), large);
        String broker = " --timeout 60 --broker-ca ca.crt --url " + gateway.mqttUrl();
        try (Mosquitto plain = Mosquitto.start(Mosquitto.logins(directory.resolve("users"), Map.of("ha", "sesame")));
                Program lock = prisec(
                        Map.of(),
                        "subscribe --credentials lock.json --topic home/lock/commands --count 1 --raw" + broker);
                Program relay = prisec(
                        Map.of("PRISEC_PLAIN_PASSWORD", "sesame"),
                        "relay --credentials phone.json --topic home/+/temperature --seal home/+/commands"
                                + " --plain-user ha --plain " + plain.url() + broker)) {
            lock.until("listening");
            relay.until("listening");
            List<String> publish =
                    new ArrayList<>(List.of(Mosquitto.program("mosquitto_pub").toString()));
            publish.addAll(
                    List.of(("-h 127.0.0.1 -u ha -P sesame -q 1 -r -t home/lock/commands -f large -p " + plain.port())
                            .split(" ")));
            new Program(directory, Map.of(), publish).exits(0);

            assertThat(lock.exits(0).bytes()).isEqualTo(large);
            assertThat(relay.err()).isEqualToIgnoringNewLines("listening");
            assertThat(gateway.log()).isEmpty();
        }
    }

    @Test
    void applyNamesTheCauseAndTheCure() throws Exception {
        String token = gateway.adminToken();
        String url = gateway.httpUrl();
        try (WrongPorts ports = new WrongPorts();
                Program silence = apply(token, "http://127.0.0.1:" + ports.silent())) {
            assertFails(apply("x".repeat(40), url + " --ca ca.crt"), "token");
            assertFails(apply(token, url + " --ca stranger.crt"), "not from the CA that was given; give the file");
            assertFails(apply(token, url.replace("https", "http")), "speaks TLS; write https://");
            assertFails(apply(token, "http://127.0.0.1:" + ports.refusing()), "that the gateway runs");
            assertFails(apply(token, "http://127.0.0.1:" + ports.taken()), "is the gateway's REST port");
            assertFails(silence, "gave no HTTP answer; check");
        }
    }

    private static void assertFails(Program program, String words) throws Exception {
        assertThat(program.exits(1).err()).contains(words).hasLineCount(1).doesNotContain("Exception");
    }

    private static Program apply(String token, String how) throws IOException {
        return prisec(Map.of("PRISEC_TOKEN", token), "apply site.yaml --url " + how);
    }

    private static Program prisec(Map<String, String> variables, String words) throws IOException {
        List<String> command = new ArrayList<>(Program.PRISEC);
        command.addAll(List.of(words.split(" ")));
        return new Program(directory, variables, command);
    }
}
