package org.ubipri.prisec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.client.Credentials;

/** Mosquitto and {@code ./prisec serve} as processes on loopback, with their files in a temporary directory. */
public final class Deployment implements AutoCloseable {
    private static final String TOKEN = "a-token-for-the-benchmark-" + UUID.randomUUID();

    private final Path directory = Files.createTempDirectory("prisec-bench");
    private final int brokerPort = freePort();
    private final int httpPort = freePort();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Deque<Process> servers = new ArrayDeque<>();
    private final int coapPort = freeUdpPort();

    public Deployment() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> servers.forEach(Process::destroy)));
    }

    /** The gateway gets these options for Java after those in {@code JAVA_OPTS}. */
    public void start(String... javaOptions) throws IOException, InterruptedException {
        Path settings = Files.writeString(directory.resolve("mosquitto.conf"), """
                listener %s 127.0.0.1
                allow_anonymous true
                set_tcp_nodelay true
                max_inflight_messages 0
                max_queued_messages 0
                """.formatted(brokerPort));
        serve("running", List.of("mosquitto", "-c", settings.toString()), Map.of());
        startGateway("./prisec", "--broker=" + brokerUrl(), javaOptions);
    }

    /** Another gateway on that one's Mosquitto, with its master key. The options must name its database. */
    public void startAsReplicaOf(Deployment first, String... javaOptions) throws IOException, InterruptedException {
        String masterKey = "-Dprisec.master-key=" + first.data().resolve("master-key");
        startGateway("./prisec", "--broker=" + first.brokerUrl(), masterKey, String.join(" ", javaOptions));
    }

    /** Without Mosquitto. The launcher may be another version's. */
    public void startWithEmbeddedBroker(String launcher) throws IOException, InterruptedException {
        startGateway(launcher, "--mqtt-port=" + brokerPort);
    }

    private void startGateway(String launcher, String broker, String... javaOptions)
            throws IOException, InterruptedException {
        String options = System.getenv().getOrDefault("JAVA_OPTS", "") + " " + String.join(" ", javaOptions);
        List<String> command = List.of(
                launcher, "serve", "--data=" + data(), broker, "--http-port=" + httpPort, "--coap-port=" + coapPort);
        serve("ready", command, Map.of("JAVA_OPTS", options));
    }

    /** The gateway's data directory, which may be filled before the start. */
    public Path data() {
        return directory.resolve("data");
    }

    public ProcessHandle gateway() {
        return servers.getFirst().toHandle();
    }

    /** What is left of the gateway's heap after a full collection. */
    public double liveMebibytes() throws IOException {
        Process jcmd = new ProcessBuilder(
                        jdkProgram("jcmd"), Long.toString(gateway().pid()), "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        String histogram = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
        Matcher total = Pattern.compile("(?m)^Total +\\d+ +(\\d+)").matcher(histogram);
        if (!total.find()) {
            throw new IllegalStateException("jcmd gave no total: " + histogram);
        }
        return Long.parseLong(total.group(1)) / (double) (1 << 20);
    }

    public InetSocketAddress coapAddress() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), coapPort);
    }

    public String brokerUrl() {
        return "mqtt://127.0.0.1:" + brokerPort;
    }

    InetSocketAddress brokerAddress() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), brokerPort);
    }

    /** Runs {@code ./prisec apply} on this text, and issues credentials. */
    void apply(String site) throws IOException, InterruptedException {
        command("apply", write("site", site).toString(), "--credentials-dir", directory.toString());
    }

    /** Writes a file in the temporary directory. */
    public Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    /** Runs {@code ./prisec} against the gateway, and returns what it printed. */
    public String command(String... arguments) throws IOException, InterruptedException {
        Path log = directory.resolve("command.log");
        List<String> command = new ArrayList<>(List.of("./prisec"));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--url", httpUrl()));
        if (launch(log, command, Map.of("JAVA_OPTS", "")).waitFor() != 0) {
            throw new IllegalStateException(Files.readString(log));
        }
        return Files.readString(log);
    }

    Credentials credentialsOf(String device) throws IOException {
        return Credentials.parse(Files.readString(directory.resolve(device + ".json")));
    }

    public void put(String path, String body) throws IOException, InterruptedException {
        call("PUT", path, body);
    }

    /** Returns the answer's body. A path that starts with no slash is under {@code /api/v1/}. */
    public String call(String method, String path, String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(httpUrl() + (path.startsWith("/") ? "" : "/api/v1/") + path))
                .header("Authorization", "Bearer " + TOKEN)
                .method(method, BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response = http.send(request, BodyHandlers.ofString());
        if (response.statusCode() / 100 != 2) {
            throw new IllegalStateException(response.body());
        }
        return response.body();
    }

    @Override
    public void close() throws IOException {
        for (Process server : servers) {
            server.destroy();
            server.onExit().join();
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private String httpUrl() {
        return "http://127.0.0.1:" + httpPort;
    }

    private void serve(String readyWord, List<String> command, Map<String, String> variables)
            throws IOException, InterruptedException {
        Path log = Files.createTempFile(directory, "server", ".log");
        Process server = launch(log, command, variables);
        servers.push(server);
        while (!Files.readString(log).contains(readyWord)) {
            if (server.waitFor(100, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException(command.get(0) + " did not start: " + Files.readString(log));
            }
        }
    }

    private static Process launch(Path log, List<String> command, Map<String, String> variables) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(Map.of("PRISEC_ADMIN_TOKEN", TOKEN, "PRISEC_TOKEN", TOKEN));
        builder.environment().putAll(variables);
        return builder.start();
    }

    /** The path of a program of the JDK that runs the benchmark, such as {@code jcmd}. */
    public static String jdkProgram(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public static int freeUdpPort() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
