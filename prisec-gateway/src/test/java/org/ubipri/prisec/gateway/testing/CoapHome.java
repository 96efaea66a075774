package org.ubipri.prisec.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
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
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.coap.CoapGateway;
import org.ubipri.prisec.gateway.coap.RequestHandlers;
import org.ubipri.prisec.gateway.coap.RetainedPublisher;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.oscore.OscoreVerifier;
import org.ubipri.prisec.gateway.reports.ReportService;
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
public final class CoapHome implements AutoCloseable {
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    public final KeyService keys = new KeyService(new MemoryStore());
    public final EmbeddedBroker broker;
    public final RequestHandlers handlers;
    public final Queue<Rejection> rejections = new ConcurrentLinkedQueue<>();

    private final CloseStack opened = new CloseStack();
    private final Path directory;
    private MeterRegistry meters;
    private CoapGateway gateway;
    private int devices;
    private int tests;

    /** Each filter becomes a state channel that every guest may write and read. */
    public CoapHome(Path brokerDirectory, String... filters) {
        directory = brokerDirectory;
        keys.administer("test", site -> site.putEnvironment(new Environment("home", EnvironmentType.PRIVATE)));
        for (int i = 0; i < filters.length; i++) {
            Channel channel = Channel.read("channel-" + i, Fields.parse("""
                    {"environment": "home", "topic": "%s", "kind": "state", "write": "GUEST", "read": "GUEST"}
                    """.formatted(filters[i])));
            keys.administer("test", site -> site.putChannel(channel));
        }
        broker = Brokers.startEmbedded(brokerDirectory, loopback(0), keys);
        handlers = new RequestHandlers(
                new ReportService(keys, broker), new OscoreVerifier(keys), new RetainedPublisher(keys, broker));
    }

    public static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        T next = queue.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        assertThat(next).as("something arrives").isNotNull();
        return next;
    }

    public static Credentials credentialsOf(DeviceSecrets device) {
        return Credentials.parse(Json.write(device.exposeAsDocument()));
    }

    public static BlockingQueue<Message> subscribe(PrisecClient client, String filter) {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        client.subscribe(filter, messages::add);
        return messages;
    }

    /** Replaces the CoAP server, on the same port if there was one. */
    public void serve(CoapLimits limits) {
        int port = gateway == null ? 0 : gateway.port();
        stop();
        serveOn(loopback(port), limits);
    }

    /** Replaces the CoAP server with one on a free port of that address. */
    public void serveOn(String bind) {
        stop();
        serveOn(new InetSocketAddress(bind, 0), CoapLimits.standard());
    }

    /** Runs {@code meanwhile} while there is no CoAP server. */
    public void restart(CoapLimits limits, Runnable meanwhile) {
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
        gateway = CoapGateway.start(bind, keys, handlers, broker, queues(), meters, limits);
    }

    /** Each test has its own. */
    public Path queues() {
        Path queues = directory.resolve("queues-" + tests);
        queues.toFile().mkdirs();
        return queues;
    }

    public List<File> queueDirectories() {
        return List.of(queues().toFile().listFiles(File::isDirectory));
    }

    public int port() {
        return gateway.port();
    }

    public DeviceSecrets enrol(AccessLevel level) {
        String id = "device-" + ++devices;
        keys.administer(
                "test", site -> site.putDevice(Device.read(id, Fields.parse("{\"profile\": \"x86-64-server\"}"))));
        DeviceSecrets device =
                keys.administer("test", site -> site.credentials().issue(id));
        setLevel(device, level);
        return device;
    }

    public void setLevel(DeviceSecrets device, AccessLevel level) {
        keys.administer("test", site -> site.levels().put("home", Subject.device(device.device()), level, null));
    }

    public PrisecClient client() {
        return client(port(), 1024);
    }

    public PrisecClient client(int port, int blockSize) {
        ClientOptions options = ClientOptions.defaults().withTimeout(PATIENCE).withRejections(rejections::add);
        return closeLater(PrisecCoap.connect(
                "coap://127.0.0.1:" + port,
                credentialsOf(enrol(AccessLevel.GUEST)),
                CoapOptions.defaults().withClient(options).withBlockSize(blockSize)));
    }

    /** A client that is spelled out datagram by datagram. */
    public CoapPeer peer(DeviceSecrets device) {
        return closeLater(new CoapPeer(port(), device));
    }

    public CoapPeer peer() {
        return peer(enrol(AccessLevel.GUEST));
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        return opened.push(resource);
    }

    public int observers() {
        return (int) meters.get("prisec.coap.observers").gauge().value();
    }

    public int counted(String direction, String outcome) {
        return (int) meters.get("prisec.bridge.messages")
                .tags("direction", direction, "outcome", outcome)
                .counter()
                .count();
    }

    /** Puts bytes on the broker as any MQTT writer could; the bridge does not look into them. */
    public void publish(String topic, byte[]... payloads) {
        List.of(payloads)
                .forEach(payload -> broker.publish(topic, payload, false).join());
    }

    public void endTest() throws Exception {
        opened.closeAll();
        gateway.close();
        gateway = null;
        tests++;
        rejections.clear();
    }

    @Override
    public void close() {
        handlers.reports().close();
        broker.close();
    }
}
