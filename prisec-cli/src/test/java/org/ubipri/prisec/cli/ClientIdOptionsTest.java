package org.ubipri.prisec.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TestGateway;

/** The gateway and the commands on a broker that admits only client ids with a certain start, and retains nothing. */
class ClientIdOptionsTest {
    @TempDir
    static Path directory;

    @AutoClose
    static Mosquitto broker;

    @AutoClose
    static TestGateway gateway;

    static Path phone;

    @BeforeAll
    static void start() throws IOException {
        broker = Mosquitto.start("clientid_prefixes site", "retain_available false");
        gateway = TestGateway.start(Map.of(
                "prisec.broker", broker.url(),
                "prisec.broker-client-id", "site-gateway",
                "prisec.broker-keep-alive", "90"));
        gateway.put("environments/home", "{'type': 'PRIVATE'}");
        gateway.openChannel("state", "home", "state/#", "state");
        phone = Files.writeString(directory.resolve("phone.json"), gateway.enrol("phone", "esp32", "home", "BASIC"));
    }

    @Test
    void theBrokerSeesWhatWasChosen() {
        assertThat(publish("--broker-client-id site-phone --broker-keep-alive 45 --broker-one-connection"))
                .isEqualTo(new CommandRun(0, "", ""));

        assertThat(broker.log()).contains("as site-phone (p2, c1, k45", "as site-gateway (p2, c1, k90");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --broker-client-id site-phone --retain                         | 3 | whether it allows retained messages
            --broker-client-id site-phone --retain --broker-mqtt-version 5 | 3 | retain not supported
            --broker-keep-alive 0                                          | 2 | --broker-keep-alive
            --broker-client-id=                                            | 2 | --broker-client-id
            """)
    void aRefusalHasItsStatusAndItsCause(String options, int status, String words) {
        CommandRun run = publish(options);

        assertThat(run.err()).contains(words).hasLineCount(1);
        assertThat(run.status()).isEqualTo(status);
    }

    private static CommandRun publish(String options) {
        return CommandRun.run(
                "publish --topic state/a --message on --timeout 60 --url " + broker.url() + " " + options,
                "--credentials",
                phone);
    }
}
