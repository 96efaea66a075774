package org.ubipri.prisec.gateway.broker.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.broker.embedded.ArtemisInternals.queuesOf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.RawMqtt;
import org.ubipri.prisec.gateway.testing.ScriptedService;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What needs a broker that the test can hold up, or whose days are short. */
class NetworkLimitsTest {
    private final ScriptedService service = new ScriptedService();

    @TempDir
    private Path directory;

    private EmbeddedBroker broker;

    @BeforeEach
    void start() {
        service.allow("noisy", "home/#", "home/#");
        service.allow("quiet", "home/#", "home/#");
        broker = Brokers.startEmbedded(directory, Brokers.loopback(0), service);
    }

    @AfterEach
    void stop() {
        service.heldUp.complete(null);
        broker.close();
    }

    @Test
    void aWriterThatIsAheadOfTheBrokerIsNotReadAndLosesNothing() throws Exception {
        AtomicLong flooded = new AtomicLong();
        Mailbox quietMessages = new Mailbox();
        broker.subscribe(TopicFilter.parse("home/flood"), (topic, payload) -> flooded.incrementAndGet());
        broker.subscribe(TopicFilter.parse("home/quiet"), quietMessages);
        byte[] packet = RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("home/flood"), new byte[32 << 10]);
        int count = 1024;
        AtomicInteger written = new AtomicInteger();
        try (RawMqtt noisy = connect("noisy", "");
                RawMqtt quiet = connect("quiet", "")) {
            service.slowDevice = "noisy";
            CompletableFuture<Void> flood = CompletableFuture.runAsync(
                    () -> {
                        try {
                            for (; written.get() < count; written.incrementAndGet()) {
                                noisy.send(packet);
                            }
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    },
                    task -> new Thread(task).start());

            // Each turn of the quiet device is time in which the flood could have been read.
            for (int turns = 0, before = -1; turns < 200; before = written.get()) {
                quiet.send(RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("home/quiet"), Mailbox.bytes("here")));
                assertThat(quietMessages.next()).isEqualTo("home/quiet=here");
                turns = written.get() == before ? turns + 1 : 0;
            }
            assertThat(written.get()).as("what fits into the sockets' buffers").isLessThan(count);

            service.heldUp.complete(null);
            flood.join();
            Mailbox.eventually().until(() -> flooded.get() == count);
        }
    }

    @Test
    void largePacketsTakeTurnsAndADeviceGetsHalfOfTheRoom() {
        LargePacketBudget room = new LargePacketBudget(100);
        List<String> granted = new ArrayList<>();
        Map<String, LargePacketBudget.Reservation> reservations = new HashMap<>();
        for (String name : List.of("a1", "a2", "b1", "c1", "d1")) {
            reservations.put(
                    name,
                    new LargePacketBudget.Reservation(
                            name.substring(0, 1), name.equals("d1") ? 10 : 40, () -> granted.add(name)));
            room.ask(reservations.get(name));
        }
        assertThat(granted).containsExactly("a1", "b1");

        room.giveBack(reservations.get("b1"));
        assertThat(granted).containsExactly("a1", "b1", "c1", "d1");
        room.giveBack(reservations.get("a1"));
        assertThat(granted).endsWith("a2");
    }

    @Test
    void aSessionThatIsNotResumedEndsWithItsQueueEvenAfterARestart() throws Exception {
        try (RawMqtt gone = connect("noisy", "s")) {
            gone.subscribe("home/gone");
        }
        broker.close();
        start();
        broker.publish("home/gone", Mailbox.bytes("queued"), false).join();
        try (RawMqtt staying = connect("quiet", "s")) {
            staying.subscribe("home/staying");
            assertThat(queuesOf(broker, "noisy")).isNotEmpty();

            broker.expireSessionsAfter(Duration.ofMillis(50));

            Mailbox.eventually().until(() -> queuesOf(broker, "noisy").isEmpty());
            broker.publish("home/staying", Mailbox.bytes("live"), false);
            assertThat(new String(staying.next(), UTF_8)).endsWith("live");
        }
        broker.close();
        start();
        try (RawMqtt back = new RawMqtt(broker.port(), overWebSocket())) {
            assertThat(back.logIn(4, "s", "noisy", ScriptedService.passwordOf("noisy")))
                    .as("no session is present")
                    .containsExactly(0, 0);
        }
    }

    boolean overWebSocket() {
        return false;
    }

    private RawMqtt connect(String device, String session) throws IOException {
        RawMqtt connection = new RawMqtt(broker.port(), overWebSocket());
        assertThat(connection.logIn(4, session, device, ScriptedService.passwordOf(device))[1])
                .isZero();
        return connection;
    }
}
