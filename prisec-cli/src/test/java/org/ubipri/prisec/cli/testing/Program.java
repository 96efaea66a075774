package org.ubipri.prisec.cli.testing;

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
public final class Program implements AutoCloseable {
    /** The tests start hundreds of short-lived JVMs, for which these options are quickest. */
    public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    public static final List<String> PRISEC = Stream.of(
                    List.of(Path.of(System.getProperty("java.home"), "bin", "java")
                            .toString()),
                    QUICK_START,
                    List.of(
                            "-Dsun.misc.unsafe.memory.access=allow",
                            "-jar",
                            Path.of("target/prisec.jar").toAbsolutePath().toString()))
            .flatMap(List::stream)
            .toList();

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path out;
    private final Path err;

    public Program(Path directory, Map<String, String> variables, List<String> command) throws IOException {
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

    public Program type(String text) throws IOException {
        process.getOutputStream().write(text.getBytes(UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    public Program endInput() throws IOException {
        process.getOutputStream().close();
        return this;
    }

    /** Sends a signal, such as INT. */
    public Program signal(String name) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
        return this;
    }

    /** Waits for this text on either output. */
    public Program until(String text) throws IOException {
        Awaitility.await()
                .atMost(PATIENCE)
                .failFast(() -> {
                    if (!process.isAlive()) {
                        assertThat(out() + err()).contains(text);
                    }
                })
                .untilAsserted(() -> assertThat(out() + err()).contains(text));
        return this;
    }

    public Program exits(int status) throws Exception {
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("it ends, having said %s", err())
                .isTrue();
        assertThat(process.exitValue()).as("the status, after %s", err()).isEqualTo(status);
        return this;
    }

    public byte[] bytes() throws IOException {
        return Files.readAllBytes(out);
    }

    public String out() throws IOException {
        return new String(bytes(), UTF_8);
    }

    public String err() throws IOException {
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
