package org.ubipri.prisec.gateway.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.springframework.util.FileSystemUtils;

/** A real Mosquitto on a free loopback port. Without the program a test is skipped, or fails where CI=true. */
public final class Mosquitto implements AutoCloseable {
    private static final int PORTS_TO_TRY = 5;

    private final Path program = program("mosquitto");
    private final Path directory;
    private final List<String> settings;
    private int port;
    private Process process;

    private Mosquitto(List<String> settings) throws IOException {
        this.directory = Files.createTempDirectory("prisec-mosquitto");
        this.settings = settings;
    }

    /** Starts a broker that admits anyone, unless the lines of mosquitto.conf in {@code settings} say otherwise. */
    public static Mosquitto start(String... settings) {
        try {
            Mosquitto broker = new Mosquitto(List.of(settings));
            // Another process can take the port between our choosing it and Mosquitto's binding it.
            for (int i = 0; i < PORTS_TO_TRY; i++) {
                broker.port = freePort();
                if (broker.launch()) {
                    return broker;
                }
            }
            throw new IllegalStateException("Mosquitto did not start: " + broker.log());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Finds a program, such as {@code mosquitto_sub}. */
    public static Path program(String name) {
        return program(name, String.join(File.pathSeparator, System.getenv("PATH"), "/usr/sbin", "/usr/local/sbin"));
    }

    static Path program(String name, String places) {
        Optional<Path> found = Stream.of(places.split(File.pathSeparator))
                .map(place -> Path.of(place, name))
                .filter(Files::isExecutable)
                .findFirst();
        assertFalse(found.isEmpty() && "true".equals(System.getenv("CI")), name + " must be installed in CI");
        return found.orElseGet(() -> abort(name + " is not installed"));
    }

    /** Writes a password file, and returns the settings that admit only its users. */
    public static String logins(Path file, Map<String, String> passwords) throws IOException, InterruptedException {
        Files.write(
                file,
                passwords.entrySet().stream()
                        .map(each -> each.getKey() + ":" + each.getValue())
                        .toList());
        assertEquals(
                0,
                new ProcessBuilder(program("mosquitto_passwd").toString(), "-U", file.toString())
                        .start()
                        .waitFor());
        return "allow_anonymous false\npassword_file " + file;
    }

    /** Returns the settings with which a SUBACK refuses a filter to one login. An ACL file never refuses one. */
    public static String refusingSubscriptions(Path directory, String user, String password, String filter)
            throws IOException, GeneralSecurityException {
        byte[] salt = new byte[12];
        byte[] hash = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, 101, 512))
                .getEncoded();
        Base64.Encoder base64 = Base64.getEncoder();
        Path rules = Files.writeString(directory.resolve("rules.json"), """
                {"defaultACLAccess":
                   {"publishClientSend": true, "publishClientReceive": true, "subscribe": true, "unsubscribe": true},
                 "clients": [{"username": "%s", "password": "%s", "salt": "%s", "iterations": 101,
                              "roles": [{"rolename": "kept-out"}]}],
                 "roles": [{"rolename": "kept-out",
                            "acls": [{"acltype": "subscribeLiteral", "topic": "%s", "allow": false}]}],
                 "groups": [{"groupname": "anonymous"}],
                 "anonymousGroup": "anonymous"}
                """.formatted(
                        user, base64.encodeToString(hash), base64.encodeToString(salt), filter));
        return "plugin mosquitto_dynamic_security.so\nplugin_opt_config_file " + rules;
    }

    /** The settings for a further listener, which speaks WebSocket. */
    public static String webSocketListener(int port) {
        return "listener " + port + " 127.0.0.1\nprotocol websockets\nsocket_domain ipv4";
    }

    public String url() {
        return "mqtt://127.0.0.1:" + port;
    }

    public int port() {
        return port;
    }

    /** Stops the broker and starts it on the same port, with its retained messages and persistent sessions. */
    public void restart() {
        stop();
        try {
            if (!launch()) {
                throw new IllegalStateException("Mosquitto did not start again: " + log());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stops the broker until {@link #restart}. */
    public void stop() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 20, SECONDS).join();
        process.destroyForcibly().onExit().join();
    }

    /** As {@link #stop}, but it saves nothing. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        stop();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private boolean launch() throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "user " + System.getProperty("user.name"),
                "persistence true",
                "persistence_location " + directory + File.separator,
                "max_queued_messages 0",
                "set_tcp_nodelay true",
                "listener " + port + " 127.0.0.1"));
        if (settings.stream().noneMatch(line -> line.contains("allow_anonymous"))) {
            lines.add("allow_anonymous true");
        }
        lines.addAll(settings);
        Path file = Files.write(directory.resolve("mosquitto.conf"), lines);
        process = new ProcessBuilder(program.toString(), "-c", file.toString())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> !process.isAlive() || log().contains(" running"));
        return process.isAlive();
    }

    public String log() {
        try {
            return Files.readString(directory.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
