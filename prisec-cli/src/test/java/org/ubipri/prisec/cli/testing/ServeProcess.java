package org.ubipri.prisec.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.testing.Rest;

/** {@code prisec serve} from the packaged jar, in a process of its own and on free ports. */
public final class ServeProcess extends Rest implements AutoCloseable {
    private final Process process;
    private final Path data;
    private final Path log;
    private final Map<String, String> printed = new HashMap<>();

    /** Returns once it is ready. Its working directory is {@code home}, and its data is in {@code home/data}. */
    public ServeProcess(Path home, Map<String, String> variables, String... options) throws IOException {
        data = home.resolve("data");
        log = home.resolve("serve.log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dsun.misc.unsafe.memory.access=allow",
                "-jar",
                Path.of("target", "prisec.jar").toAbsolutePath().toString()));
        command.addAll(List.of("serve", "--data", "data"));
        for (String port : List.of("--http-port", "--coap-port", "--mqtt-port")) {
            command.addAll(List.of(options).contains(port) ? List.of() : List.of(port, "0"));
        }
        command.addAll(List.of(options));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(home.toFile()).redirectError(log.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("PRISEC_") || name.endsWith("_OPTIONS"));
        builder.environment().putAll(variables);
        process = builder.start();
        process.inputReader(UTF_8)
                .lines()
                .takeWhile(line -> !line.contains("ready"))
                .map(line -> line.split(" +", 2))
                .forEach(line -> printed.put(line[0], line[1]));
        assertThat(printed).as("what it printed, beside %s", log()).containsOnlyKeys("REST", "MQTT", "CoAP", "token");
    }

    @Override
    public String httpUrl() {
        return printed.get("REST");
    }

    public String mqttUrl() {
        return printed.get("MQTT");
    }

    public String coapUrl() {
        return printed.get("CoAP");
    }

    @Override
    public String adminToken() {
        return InputFiles.readSecret(data.resolve("admin-token"), "admin token");
    }

    public long pid() {
        return process.pid();
    }

    /** Its standard error so far. */
    public String log() throws IOException {
        return Files.readString(log);
    }

    /** As kill -9 does. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join();
        kill();
    }
}
