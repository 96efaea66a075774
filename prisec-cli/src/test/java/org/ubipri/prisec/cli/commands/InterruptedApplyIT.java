package org.ubipri.prisec.cli.commands;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.TcpProxy;

class InterruptedApplyIT extends OnGateway {
    private static final int DEVICES = 10_000;

    @TempDir
    Path directory;

    private TcpProxy network;

    @BeforeEach
    void openNetwork() throws IOException {
        network = new TcpProxy(URI.create(httpUrl()).getPort());
    }

    @AfterEach
    void closeNetwork() throws IOException {
        network.close();
    }

    @Test
    void anEarlyInterruptSavesNothingAndSaysSo() throws Exception {
        try (Program apply = startApplying("early")) {
            apply.signal("TERM").exits(143);

            assertThat(apply.err()).endsWith("prisec: cancelled; nothing was saved\n");
            // This waits for the run's transaction to end.
            post("site", "{'devices': {}}");
            call("GET", "devices/early-0", null).expect(404);
            assertThat(directory.resolve("out")).isEmptyDirectory();
        }
    }

    @Test
    void anInterruptAfterACommitThatTheCommandHasNotHeardOfKeepsTheCredentials() throws Exception {
        try (Program apply = startApplying("late")) {
            network.stall();
            await().atMost(Duration.ofMinutes(2)).ignoreExceptions().untilAsserted(() -> get("devices/late-0"));
            apply.signal("INT").until("interrupted");
            network.resume();

            assertThat(apply.exits(130).err()).contains("finishing").doesNotContain("nothing was saved");
            assertThat(apply.out()).contains(2 * DEVICES + " changed");
            assertThat(directory.resolve("out").toFile().list()).hasSize(DEVICES);
            connect(Files.readString(directory.resolve("out/late-0.json")));
        }
    }

    @Test
    void aLostConnectionLeavesTheOutcomeOpenAndNamesTheRemedy() throws Exception {
        try (Program apply = startApplying("cut")) {
            network.cut();

            assertThat(apply.exits(1).err()).contains("may have been saved", "--reissue-missing");
        }
    }

    /** Returns at the first progress line. */
    private Program startApplying(String name) throws IOException {
        Files.writeString(
                directory.resolve("devices.csv"),
                IntStream.range(0, DEVICES)
                        .mapToObj(n -> name + "-" + n + ",esp32\n")
                        .collect(joining("", "id,profile\n", "")));
        // A build that runs in the background would pass on that it ignores SIGINT.
        List<String> command = new ArrayList<>(List.of("env", "--default-signal=INT"));
        command.addAll(Program.PRISEC);
        command.add(command.indexOf("-jar"), "-Dstderr.terminal=true");
        command.addAll(List.of("apply", "devices.csv", "--credentials-dir", "out"));
        command.addAll(List.of("--url", "http://127.0.0.1:" + network.port()));
        return new Program(directory, Map.of("PRISEC_TOKEN", adminToken()), command).until(" s)");
    }
}
