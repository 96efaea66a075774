package org.ubipri.prisec.cli.faults;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.core.ConditionFactory;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.Rest;

/** A gateway process that comes back with the same data on the same ports. */
final class Victim extends Rest implements AutoCloseable {
    static final long SEED = Long.getLong("test.seed", 1);
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Path home;
    private final Map<String, String> variables = new HashMap<>(Map.of("JAVA_TOOL_OPTIONS", "-Xmx256m"));
    private final List<String> options = new ArrayList<>(List.of("--set", "prisec.limits.write-burst=1000000"));
    private final String token;
    private volatile ServeProcess process;

    Victim(Path home, String... more) throws IOException {
        this.home = home;
        options.addAll(List.of(more));
        if (Boolean.getBoolean("test.postgres") && !options.contains("--database")) {
            options.addAll(List.of("--database", PostgresServer.shared().newSite()));
        }
        int first = quietPorts();
        options.addAll(List.of("--http-port", "" + first, "--mqtt-port", "" + (first + 1), "--coap-port", "" + first));
        start();
        token = process.adminToken();
        put("environments/home", "{'type': 'PRIVATE'}");
    }

    /** Generous, since it only ends a test that has failed. */
    static ConditionFactory eventually(String what) {
        return await(what).atMost(PATIENCE).pollInterval(Duration.ofMillis(10));
    }

    void start() throws IOException {
        process = new ServeProcess(home, variables, options.toArray(String[]::new));
    }

    void kill() {
        process.kill();
    }

    /** As SIGTERM does. */
    void stop() {
        process.close();
    }

    long pid() {
        return process.pid();
    }

    /** No file can be written past this many bytes, which may be {@code unlimited}. */
    void limitFileSize(String bytes) {
        Programs.run(Mosquitto.program("prlimit").toString(), "--pid", "" + pid(), "--fsize=" + bytes + ":");
    }

    String mqttUrl() {
        return process.mqttUrl();
    }

    String coapUrl() {
        return process.coapUrl();
    }

    int coapPort() {
        return URI.create(coapUrl()).getPort();
    }

    Answer health() {
        return call("GET", "/actuator/health", null);
    }

    /** The cause of a 500 is in a log that ends with the test. */
    @Override
    public Answer call(String method, String path, String body) {
        Answer answer = super.call(method, path, body);
        if (answer.status() == 500) {
            try {
                throw new AssertionError(method + " " + path + " failed, and the log says:\n" + process.log());
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
        return answer;
    }

    @Override
    public String httpUrl() {
        return process.httpUrl();
    }

    @Override
    public String adminToken() {
        return token;
    }

    @Override
    public void close() {
        kill();
    }

    /** Two in a row, below those that the system hands out, so that nobody is given one during a restart. */
    private static int quietPorts() throws IOException {
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        for (int tries = 1; ; tries++) {
            int first = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            try {
                new ServerSocket(first, 1, loopback).close();
                new ServerSocket(first + 1, 1, loopback).close();
                new DatagramSocket(first, loopback).close();
                return first;
            } catch (BindException taken) {
                if (tries == 100) {
                    throw taken;
                }
            }
        }
    }
}
