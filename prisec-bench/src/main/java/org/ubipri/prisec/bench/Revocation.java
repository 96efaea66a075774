package org.ubipri.prisec.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Times from the start of the REST call that blocks a reader until the broker has carried a message under a new key
 * from every connected writer. Run it in the project's root, with the number of writers and of rounds.
 */
public final class Revocation {
    private static final String TOPICS = "site/+/reading";
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** Beyond this many, the writers are a {@link Fleet}. */
    private static final int MOST_WHOLE_CLIENTS = Integer.getInteger("wholeClients", 100);

    /** All writers together send a message this often. */
    private static final long MESSAGE_SPACING_MILLIS = 2;

    private static final String SITE = """
            environments: {site: {type: PRIVATE, users: {operator: BASIC}}}
            channels: {readings: {environment: site, topic: "site/{writer}/reading", kind: events, write: BASIC, read: GUEST}}
            devices:
              leaver: {profile: redmi-note-3}
            """;

    private final Deployment deployment;
    private final int writerCount;
    private final Map<String, Long> lastOpenedByTopic = new ConcurrentHashMap<>();
    private final AtomicLong ticks = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();

    /** {@code since} is when this key was first seen on its topic, by {@link System#nanoTime}. */
    private record KeyInUse(long id, long since) {}

    private interface Writers {
        Delivery publishAsync(int writer, String topic, byte[] payload);
    }

    private Revocation(Deployment deployment, int writerCount) {
        this.deployment = deployment;
        this.writerCount = writerCount;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments.length != 2) {
            System.err.println("Give the number of writers and the number of rounds, such as: 1000 5");
            System.exit(2);
        }
        try (Deployment deployment = new Deployment()) {
            deployment.start();
            new Revocation(deployment, Integer.parseInt(arguments[0])).run(Integer.parseInt(arguments[1]));
        }
        System.exit(0);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the writers run until the process ends
    private void run(int rounds) throws IOException, InterruptedException {
        enrol();
        Writers writers = connectWriters();
        setLeaver("GUEST");
        MqttOptions quiet =
                MqttOptions.defaults().withClient(ClientOptions.defaults().withRejections(refusal -> {}));
        PrisecMqtt.connect(deployment.brokerUrl(), deployment.credentialsOf("leaver"), quiet)
                .subscribe(TOPICS, message -> lastOpenedByTopic.put(message.topic(), System.nanoTime()));
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("writers"));
        List<Double> calls = new ArrayList<>();
        List<Double> totals = new ArrayList<>();
        try (KeyIdObserver observer = new KeyIdObserver(deployment.brokerUrl(), TOPICS)) {
            timer.scheduleAtFixedRate(() -> sendNext(writers), 0, MESSAGE_SPACING_MILLIS, TimeUnit.MILLISECONDS);
            for (int round = 0; round < rounds; round++) {
                letTheLeaverGetEveryKey();
                Map<String, KeyInUse> before = observer.keysByTopic();
                long start = System.nanoTime();
                setLeaver("BLOCKED");
                calls.add(millisBetween(start, System.nanoTime()));
                until(() -> observer.keysByTopic().values().stream()
                                .filter(key -> key.since() > start)
                                .count()
                        == before.size());
                long last = observer.keysByTopic().values().stream()
                        .mapToLong(KeyInUse::since)
                        .max()
                        .orElseThrow();
                totals.add(millisBetween(start, last));
                System.err.printf(Locale.ROOT, "round %d: %.1f ms%n", round + 1, totals.get(round));
            }
            timer.shutdown();
        }
        print("the REST call alone", calls);
        print("until every writer uses a new key", totals);
        System.out.println(ticks + " messages, of which " + failures + " failed");
    }

    private void enrol() throws IOException, InterruptedException {
        StringBuilder site = new StringBuilder(SITE);
        for (int i = 0; i < writerCount; i++) {
            site.append("  w").append(i).append(": {profile: redmi-note-3, owner: operator}\n");
        }
        long start = System.nanoTime();
        deployment.apply(site.toString());
        print("apply, with " + (writerCount + 1) + " devices", List.of(millisBetween(start, System.nanoTime())));
    }

    private Writers connectWriters() throws IOException {
        List<Credentials> devices = new ArrayList<>();
        for (int i = 0; i < writerCount; i++) {
            devices.add(deployment.credentialsOf("w" + i));
        }
        if (writerCount > MOST_WHOLE_CLIENTS) {
            return new Fleet(deployment.brokerAddress(), devices)::publishAsync;
        }
        List<PrisecClient> clients = devices.stream()
                .map(device -> PrisecMqtt.connect(deployment.brokerUrl(), device))
                .toList();
        return (writer, topic, payload) -> clients.get(writer).publishAsync(topic, payload);
    }

    /** Twice over, so that the keys that its return retires have been replaced before the clock starts. */
    private void letTheLeaverGetEveryKey() throws IOException, InterruptedException {
        setLeaver("GUEST");
        for (int pass = 0; pass < 2; pass++) {
            long start = System.nanoTime();
            until(() -> lastOpenedByTopic.values().stream()
                            .filter(time -> time > start)
                            .count()
                    == writerCount);
        }
    }

    private void sendNext(Writers writers) {
        int writer = (int) (ticks.getAndIncrement() % writerCount);
        writers.publishAsync(writer, "site/w" + writer + "/reading", new byte[16])
                .whenDone(() -> {}, failure -> failures.incrementAndGet());
    }

    private void setLeaver(String level) throws IOException, InterruptedException {
        deployment.put("environments/site/devices/leaver", "{\"level\": \"" + level + "\"}");
    }

    private static void until(BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        do {
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw new IllegalStateException("the writers' messages stopped coming");
            }
            Thread.sleep(200);
        } while (!condition.getAsBoolean());
    }

    private static double millisBetween(long startNanos, long endNanos) {
        return (endNanos - startNanos) / 1e6;
    }

    private static void print(String what, List<Double> millis) {

        System.out.printf(
                Locale.ROOT,
                "%-36s first %7.1f ms, median %7.1f ms, worst %7.1f ms (n = %d)%n",
                what,
                millis.get(0),
                Percentiles.median(millis),
                Collections.max(millis),
                millis.size());
    }

    /** A plain MQTT client with no keys, which reads the key id in each envelope that passes the broker. */
    private static final class KeyIdObserver implements AutoCloseable {

        private final Map<String, KeyInUse> keysByTopic = new ConcurrentHashMap<>();
        private final Connection connection;

        KeyIdObserver(String url, String filter) {
            connection = Connection.open(
                    new Endpoint(BrokerAddress.parse(url), null, Duration.ofSeconds(10), 100), this::see);
            connection.subscribeAndWait(filter);
        }

        Map<String, KeyInUse> keysByTopic() {
            return Map.copyOf(keysByTopic);
        }

        @Override
        public void close() {
            connection.close();
        }

        private void see(Connection.Arrival arrival) {
            try {
                KeyInUse seen = new KeyInUse(Envelope.parse(arrival.payload()).keyId(), System.nanoTime());
                keysByTopic.merge(arrival.topic(), seen, (before, now) -> now.id() > before.id() ? now : before);
                arrival.acknowledge().run();
            } catch (BadFrameException e) {
                throw new IllegalStateException("the broker carried something that is no envelope", e);
            }
        }
    }
}
