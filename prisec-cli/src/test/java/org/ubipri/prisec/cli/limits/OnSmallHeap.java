package org.ubipri.prisec.cli.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** Tests of a gateway process with a heap of 256 MiB, which ends if that runs out. */
abstract class OnSmallHeap {
    static final HeapPlan HEAP = new HeapPlan(256 << 20);
    static final Duration PATIENCE = Duration.ofMinutes(3);

    private static final ClientOptions PATIENT = ClientOptions.defaults().withTimeout(PATIENCE);
    private static final AtomicInteger DEVICES = new AtomicInteger();
    private static final Set<Integer> USED_PORTS = new HashSet<>();

    ServeProcess gateway;

    private final CloseStack opened = new CloseStack();

    @RegisterExtension
    final BeforeEachCallback sharing = context -> gateway = context.getRoot()
            .getStore(ExtensionContext.Namespace.create(OnSmallHeap.class))
            .computeIfAbsent(options(), Running::start, Running.class)
            .process();

    private record Running(Path home, ServeProcess process) implements AutoCloseable {
        static Running start(List<String> options) {
            try {
                Path home = Files.createTempDirectory("prisec-peers");
                Map<String, String> small = Map.of("JAVA_TOOL_OPTIONS", "-Xmx256m -XX:+ExitOnOutOfMemoryError");
                ServeProcess process = new ServeProcess(home, small, options.toArray(String[]::new));
                process.put("environments/home", "{'type': 'PRIVATE'}");
                process.openChannel("all", "home", "home/#", "state");
                return new Running(home, process);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() throws IOException {
            process.kill();
            FileSystemUtils.deleteRecursively(home);
        }
    }

    /** Classes with the same options share one process. */
    List<String> options() {
        return List.of();
    }

    boolean overWebSocket() {
        return false;
    }

    @AfterEach
    void endTest() throws Exception {
        opened.closeAll();
        assertThat(gateway.log()).doesNotContain("java.lang.OutOfMemoryError");
        gateway.get("/actuator/health");
    }

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(50));
    }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        T next = queue.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        assertThat(next).as("something arrives").isNotNull();
        return next;
    }

    Device enrol() {
        String id = "device-" + DEVICES.incrementAndGet();
        return new Device(id, gateway.enrol(id, "x86-64-server", "home", "GUEST"));
    }

    /** On a port that no earlier test has had, since the gateway remembers who was there. */
    RawCoap udp() throws IOException {
        RawCoap socket = closeLater(new RawCoap(URI.create(gateway.coapUrl()).getPort()));
        return USED_PORTS.add(socket.port()) ? socket : udp();
    }

    RawMqtt tcp() throws IOException {
        return closeLater(new RawMqtt(URI.create(gateway.mqttUrl()).getPort(), overWebSocket()));
    }

    RawMqtt loggedIn(int level, Device device) throws IOException {
        RawMqtt connection = tcp();
        assertThat(connection.logIn(level, "", device.id, device.password())[1]).isZero();
        return connection;
    }

    PrisecClient mqtt(MqttOptions options) {
        return closeLater(PrisecMqtt.connect(
                gateway.mqttUrl().replace("mqtt", overWebSocket() ? "ws" : "mqtt"),
                Credentials.parse(enrol().credentials),
                options.withClient(PATIENT)));
    }

    PrisecClient coap() {
        return closeLater(PrisecCoap.connect(
                gateway.coapUrl(),
                Credentials.parse(enrol().credentials),
                CoapOptions.defaults().withClient(PATIENT)));
    }

    /** The value of the series that starts with this name and labels. */
    long metric(String series) {
        return (long) gateway.metrics(series).findFirst().orElseThrow();
    }

    long brokerRefusals(String reason) {
        return metric("prisec_broker_refusals_total{reason=\"" + reason);
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        return opened.push(resource);
    }
}
