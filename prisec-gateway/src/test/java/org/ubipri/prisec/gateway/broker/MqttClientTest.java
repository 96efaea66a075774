package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What only MQTT has, with the real client and key service, on both brokers and in both versions. */
@ParameterizedClass
@EnumSource(MqttHome.Kind.class)
public class MqttClientTest {
    @Parameter
    private MqttHome.Kind kind;

    private MqttHome home;
    private PrisecClient sensor;
    private Credentials phone;
    private MqttOptions persistent;

    @BeforeEach
    void start(@TempDir Path directory) {
        home = new MqttHome(kind, directory);
        phone = home.enrol("phone");
        sensor = home.connect("sensor");
        persistent = home.options.withPersistentSession("main");
    }

    @AfterEach
    void stop() {
        home.close();
    }

    @Test
    void aPersistentSessionGetsAThousandMessagesAndTwoRotationsInOrder() throws Exception {
        try (PrisecClient reader = phone(persistent)) {
            subscribe(reader, "kitchen/#");
        }
        BlockingQueue<byte[]> envelopes = envelopes("kitchen/#");
        Set<Long> keyIds = new HashSet<>();
        List<String> sent = new ArrayList<>();
        for (int batch : List.of(300, 300, 400)) {
            sent.addAll(publishMany("kitchen/temp", sent.size(), batch));
            long keyId = 0;
            for (int i = 0; i < batch; i++) {
                keyId = Envelope.parse(envelopes.take()).keyId();
                keyIds.add(keyId);
            }
            retire(keyId);
        }

        assertThat(keyIds).hasSize(3);
        assertThat(subscribe(phone(persistent), "kitchen/#").next(1000)).isEqualTo(sent);
    }

    /** Four rounds, since the embedded broker looks at a new subscription's queue three times anyway. */
    @Test
    void aMessageBehindAnotherSubscriptionsBurstStillArrives() {
        PrisecClient reader = phone(home.options);
        Semaphore allowed = new Semaphore(0);
        reader.subscribe("kitchen/#", message -> allowed.acquireUninterruptibly());
        Mailbox door = subscribe(reader, "door/#");

        for (int round = 0; round < 4; round++) {
            publishMany("kitchen/temp", 0, 400);
            sensor.publish("door/bell", bytes("" + round));
            allowed.release(400);
            assertThat(door.next()).isEqualTo("door/bell=" + round);
        }
    }

    @Test
    void atQos0MessagesArriveInOrderButAreNotKeptForAnAbsentReader() {
        sensor = home.connect(home.url(), home.enrol("hasty"), home.options.withQos0());
        try (PrisecClient reader = phone(persistent)) {
            Mailbox kitchen = subscribe(reader, "kitchen/#");
            List<String> sent = publishMany("kitchen/temp", 0, 600);
            assertThat(kitchen.next(sent.size())).isEqualTo(sent);
        }
        if (kind.isMosquitto()) {
            sensor.publish("kitchen/temp", bytes("missed"));
            // Its request for this key goes behind the message, so the broker has dealt with that one.
            sensor.publish("door/bell", bytes("ring"));
            home.connect("patient").publish("kitchen/temp", bytes("kept"));
            assertThat(subscribe(phone(persistent), "kitchen/#").next()).isEqualTo("kitchen/temp=kept");
        }
    }

    @Test
    void aKeyArrivesBehindABacklogLongerThanAnyWindow() {
        try (PrisecClient reader = phone(persistent)) {
            subscribe(reader, "kitchen/#");
            subscribe(reader, "door/#");
        }
        sensor.publish("door/bell", bytes("ring"));
        List<String> sent = publishMany("kitchen/temp", 0, 5000);
        PrisecClient reader = phone(persistent);
        Mailbox kitchen = subscribe(reader, "kitchen/#");
        Mailbox door = subscribe(reader, "door/#");

        assertThat(kitchen.next(sent.size())).isEqualTo(sent);
        assertThat(door.next()).isEqualTo("door/bell=ring");
    }

    /** Many times over, since it races the resuming of the session in the embedded broker. */
    @Test
    void aLoneQueuedMessageComesWithoutAnotherBehindIt() {
        for (int i = 0; i < (kind == MqttHome.Kind.EMBEDDED ? 60 : 5); i++) {
            try (PrisecClient reader = phone(persistent)) {
                subscribe(reader, "kitchen/#");
                Mailbox door = subscribe(reader, "door/#");
                if (i > 0) {
                    eventually().until(door::next, ("door/bell=" + i)::equals);
                }
            }
            sensor.publish("door/bell", bytes(Integer.toString(i + 1)));
            sensor.publish("kitchen/temp", bytes("21"));
        }
    }

    @Test
    void aMessageWhoseHandlerHasNotReturnedComesAgain() throws Exception {
        CompletableFuture<Void> handling = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            home.connect(proxy.url(), phone, persistent).subscribe("kitchen/#", message -> {
                handling.complete(null);
                release.join();
            });
            sensor.publish("kitchen/temp", bytes("21"));
            handling.join();
        }
        release.complete(null);

        assertThat(subscribe(phone(persistent), "kitchen/#").next()).isEqualTo("kitchen/temp=21");
    }

    @Test
    void aWillIsSealedAnewForEachConnectionAndWithdrawnByClose() throws Exception {
        BlockingQueue<byte[]> envelopes = envelopes("state/#");
        Mailbox states = subscribe(sensor, "state/#");
        phone(home.options.withWill("state/polite", bytes("gone"))).close();
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            PrisecClient fragile =
                    home.connect(proxy.url(), phone, home.options.withWill("state/phone", bytes("gone")));
            proxy.cut();
            assertThat(states.next()).isEqualTo("state/phone=gone retained");
            subscribe(fragile, "door/#");
        }

        assertThat(states.next()).isEqualTo("state/phone=gone retained");
        assertThat(envelopes.take()).isNotEqualTo(envelopes.take());
        assertThat(subscribe(home.connect("late"), "state/#").next()).isEqualTo("state/phone=gone retained");
    }

    @Test
    void aWillNeedsAStateChannel() {
        assertThatThrownBy(() -> phone(home.options.withWill("door/phone", bytes("gone"))))
                .isInstanceOfSatisfying(
                        PrisecException.class, e -> assertThat(e.reason()).isEqualTo(Reason.NOT_RETAINABLE));
    }

    @Test
    void anEmptyPayloadOpensAndAClearedTopicIsNeverData() {
        Mailbox states = subscribe(phone(home.options), "state/#");
        sensor.publishRetained("state/heat", new byte[0]);
        assertThat(states.next()).isEqualTo("state/heat= retained");
        home.broker().publish("state/heat", new byte[0], true).join();
        Mailbox late = subscribe(home.connect("late"), "state/#");
        sensor.publish("state/end", bytes("!"));

        assertThat(states.next()).isEqualTo("state/end=!");
        assertThat(late.next()).isEqualTo("state/end=!");
        assertThat(home.rejections.isEmpty()).isTrue();
    }

    @Test
    void clientsReconnectAndResubscribeAfterTheBrokerRestarts() {
        Mailbox kept = subscribe(phone(persistent), "kitchen/#");
        Mailbox clean = subscribe(home.connect("tablet"), "state/#");
        home.restartBroker();
        sensor.publish("kitchen/temp", bytes("21"));
        sensor.publishRetained("state/heat", bytes("on"));

        assertThat(kept.next()).isEqualTo("kitchen/temp=21");
        assertThat(clean.next()).isEqualTo("state/heat=on retained");
    }

    @Test
    void nothingIsLostOrDoubledWhenConnectionsAreCutInMidFlow() throws Exception {
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            Mailbox reader = subscribe(home.connect(proxy.url(), phone, persistent), "kitchen/#");
            PrisecClient writer = home.connect(proxy.url(), home.enrol("oven"), home.options);
            List<String> received = new ArrayList<>();
            for (int i = 0; i < 900; i++) {
                writer.publishAsync("kitchen/temp", bytes("" + i));
                if (i % 300 == 299) {
                    received.addAll(reader.next(100));
                    proxy.cut();
                }
            }
            received.addAll(reader.next(600));

            assertThat(received)
                    .isEqualTo(IntStream.range(0, 900)
                            .mapToObj(i -> "kitchen/temp=" + i)
                            .toList());
        }
    }

    @Test
    void twoProcessesShareCredentialsAndAnyUnicodeTopicIsCarried() {
        Mailbox doors = subscribe(sensor, "door/🔒/#");
        PrisecClient first = phone(home.options);
        PrisecClient second = phone(home.options);
        first.publish("door/🔒/（1）", bytes("a"));
        second.publish("door/🔒/küche", bytes("b"));

        assertThat(doors.next(2)).containsExactly("door/🔒/（1）=a", "door/🔒/küche=b");
    }

    @Test
    void overlappingSubscriptionsEachGetEveryMessageOnce() {
        PrisecClient reader = phone(persistent);
        Mailbox wide = subscribe(reader, "kitchen/#");
        Mailbox narrow = subscribe(reader, "kitchen/+");
        List<String> sent = publishMany("kitchen/temp", 0, 600);

        assertThat(wide.next(sent.size())).isEqualTo(sent);
        assertThat(narrow.next(sent.size())).isEqualTo(sent);
    }

    @Test
    void aSubscriptionClosedWhileDisconnectedLeavesItsSession() throws Exception {
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            PrisecClient reader = home.connect(proxy.url(), phone, persistent);
            Subscription doors = reader.subscribe("door/#", message -> {});
            proxy.cut();
            doors.close();
            subscribe(reader, "kitchen/#");
            reader.close();
        }
        sensor.publish("door/bell", bytes("unwanted"));
        Mailbox doors = subscribe(phone(persistent), "door/#");
        sensor.publish("door/bell", bytes("wanted"));

        assertThat(doors.next()).isEqualTo("door/bell=wanted");
    }

    @Test
    void closingLeavesNoThread() {
        PrisecClient client = phone(home.options.withPersistentSession("threads"));
        subscribe(client, "door/#");
        assertThat(threadNames()).anyMatch(name -> name.contains("phone:threads"));
        client.close();

        eventually().untilAsserted(() -> assertThat(threadNames()).noneMatch(name -> name.contains("phone")));
    }

    private static List<String> threadNames() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
    }

    private PrisecClient phone(MqttOptions options) {
        return home.connect(home.url(), phone, options);
    }

    private BlockingQueue<byte[]> envelopes(String filter) {
        BlockingQueue<byte[]> envelopes = new LinkedBlockingQueue<>();
        home.broker().subscribe(TopicFilter.parse(filter), (topic, envelope) -> envelopes.add(envelope));
        return envelopes;
    }

    private List<String> publishMany(String topic, int first, int count) {
        IntStream.range(first, first + count)
                .mapToObj(i -> sensor.publishAsync(topic, bytes("" + i)))
                .toList()
                .forEach(Delivery::await);
        return IntStream.range(first, first + count)
                .mapToObj(i -> topic + "=" + i)
                .toList();
    }

    /** The reply to the sensor's next request comes after the hint, so by then the sensor knows. */
    private void retire(long keyId) {
        home.keys.administer("test", site -> site.retireKey(keyId));
        sensor.subscribe("door/#", message -> {}).close();
    }
}
