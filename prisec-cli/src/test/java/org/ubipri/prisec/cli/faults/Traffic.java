package org.ubipri.prisec.cli.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.CoapOptions;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.LossyProxy;
import org.ubipri.prisec.gateway.testing.LossyProxy.Weather;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.PrisecPaho3;

/**
 * Real clients that write and read while their keys are retired under them. Two MQTT writers carry the bulk, and two
 * MQTT readers read everything, one of each in MQTT 3.1.1 and one in 5. All readers have default options. On the
 * embedded broker a third reads everything on a clean session.
 */
final class Traffic implements AutoCloseable {
    static final MqttOptions PATIENT =
            MqttOptions.defaults().withClient(ClientOptions.defaults().withTimeout(Victim.PATIENCE));

    private static final List<String> BULK_WRITERS = List.of("writer-3", "writer-5");
    private static final Weather TO_READERS = new Weather(20, 20, 20, 5, 1500);
    private static final Duration ROTATION = Duration.ofMillis(250);

    /** Of the turns of rotation, the share that retire one CoAP writer's key. Its messages are much slower. */
    private static final int COAP_ROTATION_PERCENT = 4;

    /** Half of the default quota for a device's queued messages, and more than the broker keeps in memory. */
    private static final int LONGEST_BACKLOG = 50_000;

    private final Victim gateway;
    private final Map<String, Flow> flows = new ConcurrentHashMap<>();
    private final List<Tally> tallies = new ArrayList<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final List<PrisecClient> clients = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final Queue<RuntimeException> crashes = new ConcurrentLinkedQueue<>();
    private final Semaphore allowance = new Semaphore(0);
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final AtomicInteger retired = new AtomicInteger();
    private MqttAsyncClient paho;
    private int allowed;
    private volatile boolean closed;

    /** A CoAP writer and a CoAP reader, each behind a proxy of its own. */
    private record Lane(String writer, LossyProxy writers, LossyProxy readers) {}

    Traffic(Victim gateway, int coapPairs) throws IOException {
        this(gateway, coapPairs, false);
    }

    /** On an {@code outside} broker, MQTT 3.1.1 has no session that ends by itself, so that reader may have gaps. */
    Traffic(Victim gateway, int coapPairs, boolean outside) throws IOException {
        this.gateway = gateway;
        gateway.openChannel("soak", "home", "soak/{writer}/#", "events");
        Map<String, MqttOptions> versions = new TreeMap<>(Map.of("3", PATIENT, "5", PATIENT.withMqtt5()));
        versions.forEach((version, options) -> {
            Tally tally = tally("MQTT", "reader-" + version, "soak/#", outside && version.equals("3"));
            mqtt(tally.reader, options.withClient(tally.options())).subscribe(tally.filter, tally::accept);
        });
        if (!outside) {
            readOnACleanSession();
        }
        versions.forEach((version, options) -> {
            String writer = "writer-" + version;
            Flow flow = flow("MQTT", writer, mqtt(writer, options), "bulk");
            repeat(() -> publishIfAllowed(flow));
        });
        PrisecClient toLanes = mqtt("writer-to-coap", PATIENT);
        for (int pair = 0; pair < coapPairs; pair++) {
            openLane("lane-" + pair, toLanes);
        }
        Random random = new Random(Victim.SEED);
        repeat(() -> rotate(random));
        lanes.forEach(lane -> {
            lane.writers().turn(new Weather(20, 20, 20, 0, 1500));
            lane.readers().turn(TO_READERS);
        });
        threads.forEach(Thread::start);
    }

    /** The bulk writers go on until this many more messages have been acknowledged. */
    void allow(int messages) {
        allowed += messages;
        allowance.release(messages);
    }

    void awaitAllowed() {
        awaitAllowedBut(0);
    }

    void awaitAllowedBut(int left) {
        awaitZero("messages that writers could not publish", () -> Math.max(0, allowed - left - acknowledged.get()));
    }

    /** Publishes more under new keys, and waits until each route has delivered something. */
    void awaitEveryRoute(int messages) {
        Map<String, Integer> before = accepted();
        BULK_WRITERS.forEach(this::retireKeysOf);
        allow(messages);
        awaitAllowed();
        for (String route : lanes.isEmpty()
                ? List.of("MQTT to MQTT")
                : List.of("MQTT to MQTT", "MQTT to CoAP", "CoAP to MQTT", "CoAP to CoAP")) {
            eventually(route).until(() -> accepted().getOrDefault(route, 0) > before.getOrDefault(route, 0));
        }
    }

    /** Each reader gets all that has been acknowledged so far or is told of it, and has had nothing twice or altered. */
    void check() {
        // First too, since an altered message would otherwise be reported as a lost one.
        assertNothingWrong();
        Map<Flow, BitSet> due = flows.values().stream().collect(toMap(flow -> flow, Flow::acknowledged));
        // Each loss costs seconds, so the CoAP readers catch up in fair weather.
        lanes.forEach(lane -> lane.readers().turn(Weather.FAIR));
        for (Tally tally : tallies) {
            awaitZero(
                    "acknowledged messages that " + tally.reader + " never got",
                    () -> due.keySet().stream()
                            .mapToInt(flow -> tally.missing(flow, due.get(flow)))
                            .sum());
        }
        lanes.forEach(lane -> lane.readers().turn(TO_READERS));
        assertNothingWrong();
        assertThat(crashes).isEmpty();
        assertThat(retired).as("keys retired").hasPositiveValue();
    }

    @Override
    public String toString() {
        Map<String, Integer> written = new TreeMap<>();
        Map<String, Integer> failed = new TreeMap<>();
        Map<String, Integer> rejected = new TreeMap<>();
        for (Flow flow : flows.values()) {
            written.merge(flow.transport, flow.acknowledged().cardinality(), Integer::sum);
            flow.failures().forEach((why, count) -> failed.merge(flow.transport + " " + why, count, Integer::sum));
        }
        tallies.forEach(tally -> tally.rejections.forEach(
                (why, count) -> rejected.merge(tally.transport + " " + why, count, Integer::sum)));
        String messages = "  acknowledged %s, failed %s%n  accepted %s%n  rejected %s, keys retired %d%n"
                .formatted(written, failed, accepted(), rejected, retired.get());
        return lanes.isEmpty()
                ? messages
                : messages
                        + "  datagrams %d: lost %d, doubled %d, late %d, overtaken %d, garbled %d%n"
                                .formatted(
                                        datagrams(p -> p.carried),
                                        datagrams(p -> p.lost),
                                        datagrams(p -> p.doubled),
                                        datagrams(p -> p.late),
                                        datagrams(p -> p.overtaken),
                                        datagrams(p -> p.garbled));
    }

    @Override
    public void close() throws InterruptedException, MqttException {
        closed = true;
        proxies().forEach(proxy -> proxy.turn(Weather.FAIR));
        // Side by side, since each waits for its last message.
        for (PrisecClient client : clients) {
            Thread closing = new Thread(client::close);
            closing.start();
            threads.add(closing);
        }
        for (Thread thread : threads) {
            thread.join();
        }
        proxies().forEach(LossyProxy::close);
        if (paho != null) {
            paho.disconnectForcibly(0, 1000);
            paho.close(true);
        }
    }

    /** As an application's own Paho client does. The embedded broker keeps such a session's messages another way. */
    private void readOnACleanSession() throws IOException {
        Tally tally = tally("a clean session", "reader-clean", "soak/#", true);
        Credentials credentials = enrol(tally.reader);
        MqttConnectOptions login = new MqttConnectOptions();
        login.setAutomaticReconnect(true);
        login.setMaxReconnectDelay(1000);
        PrisecPaho3.setLogin(login, credentials);
        try {
            paho = new MqttAsyncClient(gateway.mqttUrl().replace("mqtt:", "tcp:"), "clean", new MemoryPersistence());
            paho.connect(login).waitForCompletion();
        } catch (MqttException e) {
            throw new IOException(e);
        }
        own(PrisecPaho3.attach(paho, credentials, PATIENT.withClient(tally.options())))
                .subscribe(tally.filter, tally::accept);
    }

    private void assertNothingWrong() {
        assertThat(tallies.stream().flatMap(tally -> tally.wrongs.stream())).isEmpty();
    }

    private void openLane(String name, PrisecClient toLanes) throws IOException {
        long seed = Victim.SEED * 1000 + 2L * lanes.size();
        Lane lane = new Lane(
                name + "-writer",
                new LossyProxy(gateway.coapPort(), seed, Weather.FAIR),
                new LossyProxy(gateway.coapPort(), seed + 1, Weather.FAIR));
        lanes.add(lane);
        Tally tally = tally("CoAP", name + "-reader", "soak/+/" + name, false);
        coap(tally.reader, lane.readers(), tally.options()).subscribe(tally.filter, tally::accept);
        PrisecClient writer = coap(lane.writer(), lane.writers(), ClientOptions.defaults());
        Flow unobserved = flow("CoAP", lane.writer(), writer, "bulk");
        // Notifications are repeated more slowly than publications, so the reader is sent a third as many.
        Deque<Flow> turns = new ArrayDeque<>(Collections.nCopies(4, unobserved));
        turns.push(flow("MQTT", "writer-to-coap", toLanes, name));
        turns.push(flow("CoAP", lane.writer(), writer, name));
        repeat(() -> {
            turns.add(turns.remove());
            turns.getLast().publish().join();
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    private void publishIfAllowed(Flow flow) {
        if (readersLag() || !allowance.tryAcquire()) {
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
            return;
        }
        flow.publish().thenAccept(done -> {
            if (done) {
                acknowledged.incrementAndGet();
            } else {
                allowance.release();
            }
        });
    }

    private boolean readersLag() {
        return tallies.stream()
                .filter(Tally::needsEveryMqttMessage)
                .anyMatch(tally -> acknowledged.get() - tally.acceptedFrom(BULK_WRITERS) > LONGEST_BACKLOG);
    }

    private void rotate(Random random) {
        LockSupport.parkNanos(ROTATION.toNanos());
        retireKeysOf(BULK_WRITERS.get(random.nextInt(2)));
        Stream.concat(Stream.of("writer-to-coap"), lanes.stream().map(Lane::writer))
                .filter(writer -> random.nextInt(100) < COAP_ROTATION_PERCENT)
                .forEach(this::retireKeysOf);
    }

    private void retireKeysOf(String writer) {
        try {
            Answer active = gateway.call("GET", "keys?state=ACTIVE&writer=" + writer, null);
            for (String key : active.status() == 200 ? active.each("id") : List.<String>of()) {
                retired.addAndGet(
                        gateway.call("POST", "keys/" + key + "/retire", null).status() < 300 ? 1 : 0);
            }
        } catch (UncheckedIOException restarting) {
            // The next turn tries again.
        }
    }

    private Map<String, Integer> accepted() {
        Map<String, Integer> byRoute = new TreeMap<>();
        tallies.forEach(tally -> tally.countInto(byRoute));
        return byRoute;
    }

    /** Fails only when the count has stopped falling. */
    private void awaitZero(String what, IntSupplier count) {
        for (int left = count.getAsInt(); left > 0; left = count.getAsInt()) {
            int before = left;
            try {
                eventually(what).until(() -> count.getAsInt() < before);
            } catch (ConditionTimeoutException stuck) {
                fail("%s: %d%n%s%s", what, before, this, crashes);
            }
        }
    }

    private int datagrams(Function<LossyProxy, AtomicInteger> counter) {
        return proxies().map(counter).mapToInt(AtomicInteger::get).sum();
    }

    private Stream<LossyProxy> proxies() {
        return lanes.stream().flatMap(lane -> Stream.of(lane.writers(), lane.readers()));
    }

    private void repeat(Runnable step) {
        threads.add(new Thread(() -> {
            try {
                while (!closed) {
                    step.run();
                }
            } catch (RuntimeException e) {
                crashes.add(e);
            }
        }));
    }

    private Flow flow(String transport, String writer, PrisecClient client, String leaf) {
        Flow flow = new Flow(transport, writer, client, leaf);
        flows.put(flow.topic, flow);
        return flow;
    }

    private Tally tally(String transport, String reader, String filter, boolean mayMiss) {
        Tally tally = new Tally(transport, reader, filter, mayMiss, flows);
        tallies.add(tally);
        return tally;
    }

    private PrisecClient mqtt(String device, MqttOptions options) {
        return own(PrisecMqtt.connect(gateway.mqttUrl(), enrol(device), options));
    }

    private PrisecClient coap(String device, LossyProxy proxy, ClientOptions options) {
        return own(PrisecCoap.connect(
                "coap://127.0.0.1:" + proxy.port(),
                enrol(device),
                CoapOptions.defaults().withClient(options)));
    }

    private Credentials enrol(String device) {
        return Credentials.parse(gateway.enrol(device, "redmi-note-3", "home", "BASIC"));
    }

    private PrisecClient own(PrisecClient client) {
        clients.add(client);
        return client;
    }
}
