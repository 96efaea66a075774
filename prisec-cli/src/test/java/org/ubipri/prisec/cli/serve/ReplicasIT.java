package org.ubipri.prisec.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;

/** Two gateway processes on one PostgreSQL and one Mosquitto. */
class ReplicasIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @TempDir
    static Path directory;

    @AutoClose
    static Mosquitto broker;

    @AutoClose
    static ServeProcess one;

    @AutoClose
    static ServeProcess other;

    static String database;

    private final CloseStack clients = new CloseStack();

    @BeforeAll
    static void startBothAtOnce() throws IOException {
        broker = Mosquitto.start();
        database = PostgresServer.shared().newSite();
        Files.writeString(directory.resolve("master-key"), "5a".repeat(32));
        CompletableFuture<ServeProcess> second = CompletableFuture.supplyAsync(() -> serve("other"));
        one = serve("one");
        other = second.join();
        one.put("environments/home", "{'type': 'PRIVATE'}");
    }

    @AfterEach
    void closeClients() throws Exception {
        clients.closeAll();
    }

    @Test
    void aGrantRacingARevocationNeverLeaksAKeyThatIsStillWrittenUnder() {
        other.openChannel("race", "home", "race/{writer}", "events");
        RawLink writer = own(new RawLink(other.coapUrl(), one.enrol("racer", "esp32", "home", "BASIC")));
        RawLink reader = own(new RawLink(one.coapUrl(), one.enrol("spy", "esp32")));
        // Whoever loses a round gets more of a start in the next, so the rounds close in on the moment of the block.
        long readersStart = 0;
        int granted = 0;
        int rounds = 0;
        for (; rounds < 60 || ((granted == 0 || granted == rounds) && rounds < 150); rounds++) {
            other.setLevel("home", "spy", "GUEST");
            long key =
                    ((LinkReply.Grant) writer.ask(new LinkRequest.Write("race/racer", 0, 255, Abilities.TAGS))).keyId();

            long start = readersStart;
            CompletableFuture<?> blocking = CompletableFuture.runAsync(() -> {
                LockSupport.parkNanos(start);
                other.setLevel("home", "spy", "BLOCKED");
            });
            LockSupport.parkNanos(-start);
            boolean got = reader.ask(new LinkRequest.Read(key, Abilities.TAGS)) instanceof LinkReply.Grant;
            blocking.join();

            assertThat(reader.ask(new LinkRequest.Read(key, Abilities.TAGS))).isInstanceOf(LinkReply.Refused.class);
            assertThat(((LinkReply.Renewal) writer.ask(new LinkRequest.Renew(key, 255)))
                            .lease()
                            .retired())
                    .as("the key is retired exactly when the reader got it")
                    .isEqualTo(got);
            granted += got ? 1 : 0;
            readersStart += got ? -2_000_000 : 2_000_000;
        }
        assertThat(granted).as("both outcomes were seen").isStrictlyBetween(0, rounds);
    }

    @Test
    void noKeyIdIsIssuedTwice() {
        one.openChannel("ids", "home", "ids/{writer}", "events");
        String credentials = one.enrol("minter", "esp32", "home", "BASIC");
        List<RawLink> links = IntStream.range(0, 6)
                .mapToObj(n -> own(new RawLink((n % 2 == 0 ? one : other).coapUrl(), credentials)))
                .toList();
        assertThat(links.parallelStream()
                        .flatMap(link -> IntStream.range(0, 30).mapToObj(n -> (LinkReply.Grant)
                                link.ask(new LinkRequest.Write("ids/minter", 0, 255, Abilities.TAGS))))
                        .map(LinkReply.Grant::keyId))
                .hasSize(180)
                .doesNotHaveDuplicates();
    }

    @Test
    void noSlotIsGivenTwiceAndBothGatewaysAgreeOnAKeysAge() {
        one.openChannel("slots", "home", "slots/{writer}", "state");
        List<RawLink> readers = IntStream.range(0, 8)
                .mapToObj(n -> own(new RawLink(
                        (n % 2 == 0 ? one : other).coapUrl(), one.enrol("slot-" + n, "esp32", "home", "BASIC"))))
                .toList();
        readers.forEach(reader -> reader.ask(new LinkRequest.Listen("slots/#", Abilities.TAGS)));
        long start = System.nanoTime();
        long key = ((LinkReply.Grant) readers.get(0).ask(new LinkRequest.Write("slots/slot-0", 0, 255, Abilities.TAGS)))
                .keyId();

        List<LinkReply.Proving> grants = readers.parallelStream()
                .map(reader -> ((LinkReply.Grant) reader.ask(new LinkRequest.Read(key, Abilities.TAGS))).proving())
                .toList();

        long elapsed = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        assertThat(grants).extracting(grant -> grant.keys().slot()).containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(grants).allMatch(grant -> grant.ageSeconds() <= elapsed + 1);
    }

    @Test
    void hintsReachAHolderOnEitherGateway() {
        one.openChannel("hints", "home", "hints/{writer}", "events");
        for (ServeProcess near : List.of(one, other)) {
            String name = near == one ? "near-one" : "near-other";
            PrisecClient phone =
                    own(PrisecCoap.connect(near.coapUrl(), Credentials.parse(one.enrol(name, "redmi-note-3"))));
            var subscription = phone.subscribe("hints/#", message -> {});
            assertThat(subscription.refusal()).isPresent();

            (near == one ? other : one).setLevel("home", name, "GUEST");
            // By itself the client would ask again only after 10 seconds.
            await().atMost(Duration.ofSeconds(8))
                    .until(() -> subscription.refusal().isEmpty());
        }
    }

    @Test
    void aReaderAdmittedByOneOpensTheNextMessageThatTheOtherSeals() {
        one.openChannel("behalf", "home", "behalf/{writer}", "events");
        one.enrol("script", "x86-64-server", "home", "BASIC");
        String clear = "{'topic': 'behalf/script', 'payload': 'MjEuNQ=='}";
        one.post("devices/script/seal", clear).expect(200);

        other.enrol("newcomer", "esp32", "home", "BASIC");
        String envelope = one.post("devices/script/seal", clear).expect(200).text("envelope");

        assertThat(other.post("devices/newcomer/open", "{'topic': 'behalf/script', 'envelope': '" + envelope + "'}")
                        .expect(200)
                        .text("payload"))
                .isEqualTo("MjEuNQ==");
    }

    @Test
    void aStayRunsOutOnce() {
        one.enrol("visitor", "esp32");
        other.put("environments/home/devices/visitor", "{'level': 'GUEST', 'ttlSeconds': 1}");
        await().atMost(PATIENCE)
                .until(() -> one.get("events?device=visitor").each("code").contains("LEVEL_EXPIRED"));
        await().during(Duration.ofMillis(1500))
                .untilAsserted(
                        () -> assertThat(other.get("events?device=visitor").each("code"))
                                .containsOnlyOnce("LEVEL_EXPIRED"));
    }

    @Test
    void aLinkRequestOverMqttIsAnsweredByOneGatewayOnly() {
        one.openChannel("shared", "home", "shared/{writer}", "events");
        Credentials credentials = Credentials.parse(one.enrol("sharer", "esp32", "home", "BASIC"));
        double[] before = {requestsTo(one), requestsTo(other)};
        PrisecClient client = own(PrisecMqtt.connect(broker.url(), credentials));
        IntStream.range(0, 20).forEach(n -> client.subscribe("shared/n" + n, message -> {}));

        assertThat(requestsTo(one) - before[0]).isBetween(1.0, 19.0);
        assertThat(requestsTo(other) - before[1]).isBetween(1.0, 19.0);
    }

    @Test
    void killingOneLosesNothing() throws IOException {
        one.openChannel("kill", "home", "kill/{writer}", "events");
        PrisecClient reader = mqtt("survivor");
        PrisecClient writer = mqtt("talker");
        List<Message> received = new CopyOnWriteArrayList<>();
        reader.subscribe("kill/#", received::add);
        Set<String> acknowledged = ConcurrentHashMap.newKeySet();

        for (int n = 0; n < 40; n++) {
            writer.publish("kill/talker", ByteBuffer.allocate(4).putInt(n).array());
            ServeProcess alive = n <= 20 ? one : other;
            for (String key : alive.get("keys?writer=talker&state=ACTIVE").each("id")) {
                alive.post("keys/" + key + "/retire", null);
            }
            alive.enrol("added-" + n, "esp32");
            acknowledged.add("added-" + n);
            if (n == 20) {
                one.kill();
            }
        }

        await().atMost(PATIENCE).until(() -> received.size() >= 40);
        assertThat(received.stream().map(m -> ByteBuffer.wrap(m.payload()).getInt()))
                .containsExactlyElementsOf(IntStream.range(0, 40).boxed().toList());
        assertThat(other.get("devices?limit=1000").each("id")).containsAll(acknowledged);
        one = serve("one");
    }

    @Test
    void aLostDatabaseRefusesRequestsAndBothRecover() {
        one.enrol("kept", "esp32");
        PostgresServer.shared().crash();
        try {
            one.call("PUT", "devices/lost", "{'profile': 'esp32'}").expect(503);
            other.call("GET", "/actuator/health", null).expect(503);
            other.call("GET", "/actuator/health/readiness", null).expect(503);
            other.call("GET", "/actuator/health/liveness", null).expect(200);
        } finally {
            PostgresServer.shared().start();
        }
        for (ServeProcess gateway : List.of(one, other)) {
            await().atMost(PATIENCE)
                    .until(() -> gateway.call("GET", "/actuator/health", null).status() == 200);
            assertThat(gateway.get("devices?limit=1000").each("id"))
                    .contains("kept")
                    .doesNotContain("lost");
        }
    }

    private static double requestsTo(ServeProcess gateway) {
        return gateway.metrics("prisec_link_seconds_count{call=\"request\"").sum();
    }

    private PrisecClient mqtt(String device) {
        return own(PrisecMqtt.connect(broker.url(), Credentials.parse(one.enrol(device, "esp32", "home", "BASIC"))));
    }

    private <T extends AutoCloseable> T own(T client) {
        return clients.push(client);
    }

    private static ServeProcess serve(String name) {
        try {
            return new ServeProcess(
                    Files.createDirectories(directory.resolve(name)),
                    Map.of("PRISEC_DATABASE", database),
                    "--broker",
                    broker.url(),
                    "--master-key",
                    "../master-key");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
