package org.ubipri.prisec.gateway.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** The processes and files of someone else's broker on a free loopback port. Closing ends and removes them. */
public final class BrokerProcess implements AutoCloseable {
    final Path directory;
    final int port;

    private final List<Process> processes = new ArrayList<>();

    BrokerProcess(String name) throws IOException {
        this.directory = Files.createTempDirectory("prisec-" + name);
        this.port = Mosquitto.freePort();
    }

    public String url() {
        return "mqtt://127.0.0.1:" + port;
    }

    /** Returns once the process has printed {@code ready}. If it does not, all is closed. */
    void start(ProcessBuilder command, String ready) throws IOException {
        Path log = directory.resolve("output-" + processes.size());
        Process process = command.directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        processes.add(process);
        try {
            await().pollInterval(Duration.ofMillis(50))
                    .atMost(Duration.ofMinutes(2))
                    .failFast(() -> !process.isAlive())
                    .until(() -> read(log).contains(ready));
        } catch (RuntimeException e) {
            String output = read(log);
            close();
            throw new IllegalStateException(command.command().get(0) + " did not start: " + output, e);
        }
    }

    private static String read(Path log) {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        for (Process process : processes) {
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            children.forEach(ProcessHandle::destroyForcibly);
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
