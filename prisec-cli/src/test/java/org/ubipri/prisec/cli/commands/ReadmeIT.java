package org.ubipri.prisec.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.Mosquitto;

/** Types the README's walk-through into two shells. Only its ports are changed, to free ones. */
class ReadmeIT {
    @TempDir
    Path directory;

    @Test
    void aFileCrossesMosquittoWhichSeesOnlyAnEnvelope() throws Exception {
        Files.copy(Path.of("../LICENSE"), directory.resolve("LICENSE"));
        Files.writeString(
                        directory.resolve("prisec"),
                        "#!/bin/sh\nexec '" + String.join("' '", Program.PRISEC) + "' \"$@\"\n")
                .toFile()
                .setExecutable(true);
        String http = Integer.toString(Mosquitto.freePort());
        Map<String, String> variables = Map.of(
                "PATH",
                System.getenv("PATH") + ":" + Mosquitto.program("mosquitto").getParent() + ":"
                        + Mosquitto.program("mosquitto_sub").getParent(),
                "PRISEC_HTTP_PORT",
                http,
                "PRISEC_COAP_PORT",
                "0");
        Iterator<String> steps = steps(http, Integer.toString(Mosquitto.freePort()));

        try (Program first = new Program(directory, variables, List.of("sh"));
                Program second = new Program(directory, variables, List.of("sh"))) {
            first.type(steps.next()).until("The gateway is ready");
            second.type(steps.next()).type(steps.next()).until("listening");
            second.type(steps.next()).type(steps.next()).endInput().exits(0);

            assertThat(steps).isExhausted();
            assertThat(second.out()).contains("received whole\n b0 ").doesNotContain("\"detail\"");
            assertThat(Files.readAllBytes(directory.resolve("try/seen")))
                    .asString(UTF_8)
                    .doesNotContain("Apache");
        }
    }

    private static Iterator<String> steps(String httpPort, String brokerPort) throws IOException {
        String readme = Files.readString(Path.of("../README.md"));
        String section = readme.substring(readme.indexOf("## Send a file"), readme.indexOf("## From Java"));
        Map<String, String> ports = Map.of("8080", httpPort, "1884", brokerPort);
        String moved = Pattern.compile("8080|1884").matcher(section).replaceAll(port -> ports.get(port.group()));
        return Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(moved)
                .results()
                .map(block -> block.group(1))
                .iterator();
    }
}
