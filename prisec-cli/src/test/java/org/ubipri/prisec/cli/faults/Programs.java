package org.ubipri.prisec.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;

/** The outside programs that make faults and measure memory. */
final class Programs {
    private Programs() {}

    record Outcome(boolean succeeded, String output) {}

    static Outcome attempt(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Outcome(process.onExit().join().exitValue() == 0, output);
        } catch (IOException missing) {
            return new Outcome(false, missing.getMessage());
        }
    }

    static String run(String... command) {
        Outcome outcome = attempt(command);
        assertThat(outcome.succeeded())
                .as("%s: %s", command[0], outcome.output())
                .isTrue();
        return outcome.output();
    }
}
