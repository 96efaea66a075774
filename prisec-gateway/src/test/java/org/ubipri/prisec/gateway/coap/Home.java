package org.ubipri.prisec.gateway.coap;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.broker.EmbeddedBroker;
import org.ubipri.prisec.gateway.oscore.OscoreVerifier;
import org.ubipri.prisec.gateway.reports.ReportService;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.keys.internal.store.MemoryStore;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/** A real key service and broker for a whole test class, with a CoAP server and clients for each test. */
final class Home implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    final KeyService keys = new KeyService(new MemoryStore());
    final EmbeddedBroker broker;
    final RequestHandlers doors;
    final Queue<Rejection> rejections = new ConcurrentLinkedQueue<>();

    private final CloseStack opened = new CloseStack();
    private final Path directory;
    private MeterRegistry meters;
    private CoapGateway gateway;
    private int devices;
    private int tests;

    /** Each filter becomes a state channel that every guest may write and read. */
    Home(Path brokerDirectory, String... filters) {
        directory = brokerDirectory;
        keys.administer("test", site -> site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE)));
        for (int i = 0; i < filters.length; i++) {
            Channel channel = Channel.read("channel-" + i, Fields.parse("""
                    {"environment": "home", "topic": "%s", "kind": "state", "write": "GUEST", "read": "GUEST"}
                    """.formatted(filters[i])));
            keys.administer("test", site -> site.putChannel(channel));
        }
        broker = EmbeddedBroker.start(brokerDirectory, loopback(0), keys);
        doors = new RequestHandlers(
                new ReportService(keys, broker), new OscoreVerifier(keys), new RetainedPublisher(keys, broker));
    }

    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        T next = queue.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        assertThat(next).as("something arrives").isNotNull();
        return next;
    }

    static Credentials credentialsOf(DeviceSecrets device) {
        return Credentials.parse(Json.write(device.exposeAsDocument()));
    }

    static BlockingQueue<Message> subscribe(PrisecClient client, String filter) {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        client.subscribe(filter, messages::add);
        return messages;
    }

    /** Replaces the CoAP server, on the same port if there was one. */
    void serve(CoapLimits limits) {
        int port = gateway == null ? 0 : gateway.port();
        stop();
        serveOn(loopback(port), limits);
    }

    /** Replaces the CoAP server with one on a free port of that address. */
    void serveOn(String bind) {
        stop();
        serveOn(new InetSocketAddress(bind, 0), CoapLimits.standard());
    }

    /** Runs {@code meanwhile} while there is no CoAP server. */
    void restart(CoapLimits limits, Runnable meanwhile) {
        int port = gateway.port();
        stop();
        meanwhile.run();
        serveOn(loopback(port), limits);
    }

    private void stop() {
        if (gateway != null) {
            gateway.close();
        }
    }

    private void serveOn(InetSocketAddress bind, CoapLimits limits) {
        meters = new SimpleMeterRegistry();
        gateway = CoapGateway.start(bind, keys, doors, broker, queues(), meters, limits);
    }

    /** Each test has its own. */
    Path queues() {
        Path queues = directory.resolve("queues-" + tests);
        queues.toFile().mkdirs();
        return queues;
    }

    List<File> queueDirectories() {
        return List.of(queues().toFile().listFiles(File::isDirectory));
    }

    int port() {
        return gateway.port();
    }

    DeviceSecrets enrol(AccessLevel level) {
        String id = "device-" + ++devices;
        keys.administer(
                "test", site -> site.putDevice(Device.read(id, Fields.parse("{\"profile\": \"x86-64-server\"}"))));
        DeviceSecrets device = keys.administer("test", site -> site.issueCredentials(id));
        setLevel(device, level);
        return device;
    }

    void setLevel(DeviceSecrets device, AccessLevel level) {
        keys.administer("test", site -> site.putLevel("home", Subject.device(device.device()), level, null));
    }

    PrisecClient client() {
        return client(port(), 1024);
    }

    PrisecClient client(int port, int blockSize) {
        ClientOptions options = ClientOptions.defaults().withTimeout(PATIENCE).withRejections(rejections::add);
        return closeLater(PrisecCoap.connect(
                "coap://127.0.0.1:" + port,
                credentialsOf(enrol(AccessLevel.GUEST)),
                CoapOptions.defaults().withClient(options).withBlockSize(blockSize)));
    }

    /** A client that is spelled out datagram by datagram. */
    Peer peer(DeviceSecrets device) {
        return closeLater(new Peer(port(), device));
    }

    Peer peer() {
        return peer(enrol(AccessLevel.GUEST));
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        return opened.push(resource);
    }

    int observers() {
        return (int) meters.get("prisec.coap.observers").gauge().value();
    }

    int counted(String direction, String outcome) {
        return (int) meters.get("prisec.bridge.messages")
                .tags("direction", direction, "outcome", outcome)
                .counter()
                .count();
    }

    /** Puts bytes on the broker as any MQTT writer could; the bridge does not look into them. */
    void publish(String topic, byte[]... payloads) {
        List.of(payloads)
                .forEach(payload -> broker.publish(topic, payload, false).join());
    }

    void endTest() throws Exception {
        opened.closeAll();
        gateway.close();
        gateway = null;
        tests++;
        rejections.clear();
    }

    @Override
    public void close() {
        doors.reports().close();
        broker.close();
    }
}
