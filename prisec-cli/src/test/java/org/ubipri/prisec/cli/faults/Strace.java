package org.ubipri.prisec.cli.faults;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.gateway.testing.Mosquitto;

/** Watches a running gateway's system calls, and can delay them or make them fail. */
final class Strace implements AutoCloseable {
    private final Process process;

    /** Outside CI, the test is skipped if this user may not trace. */
    Strace(Victim gateway, Path log, List<String> options) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Mosquitto.program("strace").toString(), "-fy", "--output=" + log, "--attach=" + gateway.pid()));
        command.addAll(options);
        process = new ProcessBuilder(command).start();
        String greeting = process.errorReader().readLine();
        assumeTrue(greeting.contains("attached") || "true".equals(System.getenv("CI")), greeting);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
