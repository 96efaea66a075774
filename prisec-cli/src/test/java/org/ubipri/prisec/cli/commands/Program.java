package org.ubipri.prisec.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** A real process, with its output in files. */
final class Program implements AutoCloseable {
    static final List<String> PRISEC = List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-jar",
            Path.of("target/prisec.jar").toAbsolutePath().toString());

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path out;
    private final Path err;

    Program(Path directory, Map<String, String> variables, List<String> command) throws IOException {
        out = Files.createTempFile(directory, "out", "");
        err = Files.createTempFile(directory, "err", "");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("PRISEC_") || name.endsWith("_OPTIONS"));
        builder.environment().putAll(variables);
        process = builder.start();
    }

    Program type(String text) throws IOException {
        process.getOutputStream().write(text.getBytes(UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    Program endInput() throws IOException {
        process.getOutputStream().close();
        return this;
    }

    /** Waits for this text on either output. */
    Program until(String text) throws IOException {
        Awaitility.await().atMost(PATIENCE).until(() -> !process.isAlive() || (out() + err()).contains(text));
        assertThat(out() + err()).contains(text);
        return this;
    }

    Program exits(int status) throws Exception {
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("it ends, having said %s", err())
                .isTrue();
        assertThat(process.exitValue()).as("the status, after %s", err()).isEqualTo(status);
        return this;
    }

    byte[] bytes() throws IOException {
        return Files.readAllBytes(out);
    }

    String out() throws IOException {
        return new String(bytes(), UTF_8);
    }

    String err() throws IOException {
        return new String(Files.readAllBytes(err), UTF_8);
    }

    @Override
    public void close() {
        List<ProcessHandle> all = Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                .toList();
        all.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }
}
