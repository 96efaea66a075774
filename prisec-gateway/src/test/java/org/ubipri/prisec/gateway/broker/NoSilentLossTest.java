package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.broker.embedded.ArtemisInternals.queuesOf;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.spi.text.Fields;

/** An MQTT reader gets each acknowledged message, or is told that it will not. */
class NoSilentLossTest {
    @TempDir
    private Path directory;

    private final List<Rejection> rejections = new CopyOnWriteArrayList<>();
    private MqttHome home;
    private PrisecClient sensor;
    private Credentials phone;
    private MqttOptions usual;
    private MqttOptions persistent;

    private void start(MqttHome.Kind kind) {
        home = new MqttHome(kind, directory, "max_queued_messages 1000");
        phone = home.enrol("phone");
        sensor = home.connect("sensor");
        usual = home.options.withClient(
                ClientOptions.defaults().withTimeout(Duration.ofMinutes(1)).withRejections(rejections::add));
        persistent = usual.withPersistentSession("main");
    }

    @AfterEach
    void stop() {
        home.close();
    }

    @ParameterizedTest
    @EnumSource
    void aReaderWithDefaultOptionsLosesNothingOverARestartOrIsToldOfTheGap(MqttHome.Kind kind) throws Exception {
        start(kind);
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            Mailbox kitchen = subscribe(home.connect(proxy.url(), phone, usual), "kitchen/#");
            proxy.broken = true;
            proxy.cut();
            List<String> sent = publish("kitchen/temp", 100);
            home.restartBroker();
            proxy.broken = false;

            if (kind == MqttHome.Kind.MOSQUITTO) {
                assertGapOfUnknownSize("kitchen/#");
            } else {
                assertThat(kitchen.next(100)).isEqualTo(sent);
            }
            sensor.publish("kitchen/temp", bytes("after"));
            assertThat(kitchen.next()).isEqualTo("kitchen/temp=after");
            assertThat(rejections).hasSize(kind == MqttHome.Kind.MOSQUITTO ? 1 : 0);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "EMBEDDED_MQTT_5"})
    void theSessionOfARunEndsWithCloseOrAfterItsClientHasVanished(MqttHome.Kind kind) throws Exception {
        start(kind);
        EmbeddedBroker broker = (EmbeddedBroker) home.broker();
        try (PrisecClient reader = phone(usual)) {
            subscribe(reader, "kitchen/#");
        }
        eventually().until(() -> queuesOf(broker, "phone").isEmpty());

        try (TcpProxy proxy = new TcpProxy(home.port())) {
            subscribe(home.connect(proxy.url(), phone, usual), "kitchen/#");
            subscribe(home.connect(proxy.url(), phone, persistent), "door/#");
            proxy.broken = true;
            proxy.cut();
            broker.expireSessionsAfter(Duration.ofMillis(100));
            eventually().until(() -> queuesOf(broker, "phone").isEmpty());
            proxy.broken = false;

            eventually().until(() -> rejections.size() == 2);
            assertThat(rejections).extracting(Rejection::reason).containsOnly(Reason.MISSED);
            assertThat(rejections).extracting(Rejection::topic).containsOnly("kitchen/#", "door/#");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBacklogPassesAnotherThatWaitsForALateHandler(MqttHome.Kind kind) {
        start(kind);
        List<String> doors = leaveBacklogs();
        PrisecClient reader = phone(persistent);
        Mailbox kitchen = subscribe(reader, "kitchen/#");
        List<String> temperatures = publish("kitchen/temp", 100);

        assertThat(kitchen.next(100)).isEqualTo(temperatures);
        assertThat(subscribe(reader, "door/#").next(doors.size())).isEqualTo(doors);
        reader.close();
        assertThat(rejections).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void whatNeverGetsAHandlerIsReportedOrStaysAtTheBroker(MqttHome.Kind kind) {
        start(kind);
        List<String> doors = leaveBacklogs();
        try (PrisecClient reader = phone(persistent)) {
            Mailbox kitchen = subscribe(reader, "kitchen/#");
            publish("kitchen/temp", 100);
            kitchen.next(100);
        }

        int lost = 0;
        for (Rejection rejection : rejections) {
            assertThat(rejection.topic() + " " + rejection.reason()).isEqualTo("door/bell NO_HANDLER");
            lost += (int) rejection.count().orElseThrow();
        }
        assertThat(lost).isLessThan(doors.size());
        List<String> rest = doors.subList(lost, doors.size());
        assertThat(subscribe(phone(persistent), "door/#").next(rest.size())).isEqualTo(rest);
    }

    @ParameterizedTest
    @EnumSource(names = {"MOSQUITTO", "MOSQUITTO_MQTT_5"})
    void aQueueThatOverflowsAtMosquittoIsReportedWithItsSize(MqttHome.Kind kind) {
        start(kind);
        try (PrisecClient reader = phone(persistent)) {
            subscribe(reader, "kitchen/#");
        }
        publish("kitchen/temp", 1200);
        Mailbox kitchen = subscribe(phone(persistent), "kitchen/#");
        kitchen.next(1000);

        eventually().until(() -> !rejections.isEmpty());
        assertThat(rejections).singleElement().satisfies(gap -> {
            assertThat(gap.reason()).isEqualTo(Reason.MISSED);
            assertThat(gap.count()).hasValue(200);
        });
    }

    @Test
    void anOverflowThatIsStillBeingCheckedIsReportedAtClose() {
        start(MqttHome.Kind.MOSQUITTO);
        try (PrisecClient reader = phone(persistent)) {
            subscribe(reader, "kitchen/#");
        }
        publish("kitchen/temp", 1200);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        PrisecClient reader = phone(persistent);
        reader.subscribe("kitchen/#", message -> {
            if (Arrays.equals(message.payload(), Mailbox.bytes("999"))) {
                sensor.publish("kitchen/temp", bytes("after the gap"));
                // Its reply comes behind that message, which is never handled.
                subscribe(reader, "door/#");
                reader.close();
                closed.complete(null);
            }
        });
        closed.orTimeout(1, TimeUnit.MINUTES).join();

        eventually().until(() -> rejections.size() == 2);
        assertThat(rejections).extracting(Rejection::reason).containsOnly(Reason.MISSED);
    }

    @Test
    void anOverflowIsReportedToTheRunThatGetsTheEndOfTheBacklog() {
        start(MqttHome.Kind.MOSQUITTO);
        try (PrisecClient reader = phone(persistent)) {
            subscribe(reader, "kitchen/#");
        }
        publish("kitchen/temp", 1200);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        PrisecClient first = phone(persistent);
        first.subscribe("kitchen/#", message -> {
            if (Arrays.equals(message.payload(), Mailbox.bytes("949"))) {
                first.close();
                closed.complete(null);
            }
        });
        closed.orTimeout(1, TimeUnit.MINUTES).join();
        // The handler's call does not wait for the acknowledgements to leave, and this one does.
        first.close();

        assertThat(subscribe(phone(persistent), "kitchen/#").next(50)).endsWith("kitchen/temp=999");
        eventually().until(() -> !rejections.isEmpty());
        assertThat(rejections).extracting(Rejection::reason).containsExactly(Reason.MISSED);
    }

    @ParameterizedTest
    @EnumSource
    void aMessageThatWaitsForASlowHandlerIsRejectedOnceItsWriterIsRevoked(MqttHome.Kind kind) {
        start(kind);
        CompletableFuture<Void> release = new CompletableFuture<>();
        Mailbox handled = new Mailbox();
        PrisecClient reader = phone(usual);
        reader.subscribe("door/#", message -> {
            handled.receive(message.topic(), message.payload());
            release.join();
        });
        publish("door/bell", 3);
        assertThat(handled.next()).isEqualTo("door/bell=0");
        home.setLevel("sensor", AccessLevel.BLOCKED);
        // Its reply comes behind the hint.
        subscribe(reader, "kitchen/#");
        release.complete(null);
        home.connect("other").publish("door/bell", bytes("other"));

        assertThat(handled.next()).isEqualTo("door/bell=other");
        assertThat(rejections).extracting(Rejection::reason).containsExactly(Reason.REVOKED, Reason.REVOKED);
    }

    @ParameterizedTest
    @EnumSource
    void aWillOpensAfterItsWriterWasBlockedAndRestored(MqttHome.Kind kind) throws Exception {
        start(kind);
        Mailbox states = subscribe(sensor, "state/#");
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            home.connect(proxy.url(), phone, usual.withWill("state/phone", bytes("gone")));
            home.setLevel("phone", AccessLevel.BLOCKED);
            Thread.sleep(1000);
            home.setLevel("phone", AccessLevel.BASIC);
            Thread.sleep(2000);
        }

        assertThat(states.next()).isEqualTo("state/phone=gone retained");
        assertThat(home.rejections.isEmpty()).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = "EMBEDDED")
    void aWillOpensAfterItsChannelWasChangedAndItsKeyDestroyed(MqttHome.Kind kind) throws Exception {
        start(kind);
        keepStateKeysFor(1);
        Mailbox states = subscribe(sensor, "state/#");
        try (TcpProxy proxy = new TcpProxy(home.port())) {
            home.connect(proxy.url(), phone, usual.withWill("state/phone", bytes("gone")));
            keepStateKeysFor(60);
            Thread.sleep(2000);
        }

        assertThat(states.next()).isEqualTo("state/phone=gone retained");
        assertThat(home.rejections.isEmpty()).isTrue();
    }

    private void keepStateKeysFor(int seconds) {
        Fields channel = Fields.parse("""
                {"environment": "home", "topic": "state/#", "kind": "state", "write": "GUEST", "read": "GUEST",
                 "retentionSeconds": %d}""".formatted(seconds));
        home.keys.administer("test", site -> site.putChannel(Channel.read("state", channel)));
    }

    /** More than any broker's window, and no more than Mosquitto's queue. */
    private List<String> leaveBacklogs() {
        try (PrisecClient reader = phone(persistent)) {
            subscribe(reader, "kitchen/#");
            subscribe(reader, "door/#");
        }
        return publish("door/bell", 600);
    }

    private void assertGapOfUnknownSize(String filter) {
        eventually().until(() -> !rejections.isEmpty());
        Rejection gap = rejections.get(0);
        assertThat(gap.reason()).isEqualTo(Reason.MISSED);
        assertThat(gap.topic()).isEqualTo(filter);
        assertThat(gap.count()).isEmpty();
    }

    private PrisecClient phone(MqttOptions options) {
        return home.connect(home.url(), phone, options);
    }

    private List<String> publish(String topic, int count) {
        IntStream.range(0, count)
                .mapToObj(i -> sensor.publishAsync(topic, bytes("" + i)))
                .toList()
                .forEach(Delivery::await);
        return IntStream.range(0, count).mapToObj(i -> topic + "=" + i).toList();
    }
}
