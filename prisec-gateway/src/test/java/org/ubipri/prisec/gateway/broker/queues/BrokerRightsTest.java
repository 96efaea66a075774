package org.ubipri.prisec.gateway.broker.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.ubipri.prisec.gateway.broker.embedded.ArtemisInternals.queuesOf;
import static org.ubipri.prisec.gateway.broker.embedded.ArtemisInternals.whileStopped;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.ScriptedService;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The embedded broker as stock clients meet it. */
@ParameterizedClass
@EnumSource(Version.class)
class BrokerRightsTest {
    private static final Visit PHONE = Visit.of("phone");
    private static final Visit LOCK = Visit.of("lock.1");

    private final ScriptedService service = new ScriptedService();
    private final List<StockMqttClient> clients = new ArrayList<>();

    @Parameter
    private Version version;

    @TempDir
    private Path directory;

    private EmbeddedBroker broker;

    @BeforeEach
    void start() {
        service.allow("phone", "home/phone/#", "home/#");
        service.allow("lock.1", "home/lock/#", "home/lock/#");
        broker = Brokers.startEmbedded(directory, loopback(0), service);
    }

    @AfterEach
    void stop() throws Exception {
        for (StockMqttClient client : clients) {
            client.close();
        }
        broker.close();
    }

    @Test
    void admitsOnlyEnrolledDevicesWithTheirOwnPassword() throws Exception {
        for (Visit stranger : List.of(
                PHONE.as(null, null),
                PHONE.as("phone", LOCK.password()),
                Visit.of("nobody"),
                PHONE.as(ArtemisNames.GATEWAY, "guess"))) {
            assertThatThrownBy(() -> connect(stranger)).hasMessageMatching("Not authorized.*|Bad User.*");
        }
        assertThat(connect(PHONE).isConnected()).isTrue();
    }

    @Test
    void dropsWhatADeviceMayNotWriteAndKeepsItsConnection() throws Exception {
        Mailbox everything = tap("#");
        StockMqttClient phone = connect(PHONE);
        for (String topic : List.of(
                "home/lock/open",
                "home.phone.x",
                "prisec/lock.1/up",
                "prisec/phone/down",
                "activemq/management",
                "$SYS/x")) {
            assertThat(phone.publish(topic, bytes("no"), 1, true)).isEqualTo(version != Version.V5);
        }
        phone.publish("prisec/phone/up", "request");
        phone.publish("home/phone/a", bytes("yes"), 2, false);

        assertThat(everything.next(2)).containsExactly("prisec/phone/up=request", "home/phone/a=yes");
        Mailbox later = tap("home/#");
        publish("home/end", "", false);
        assertThat(later.next()).isEqualTo("home/end=");
    }

    @Test
    void givesAWildcardOnlyWhatTheDeviceMayRead() throws Exception {
        publish("home/phone/state", "private", true);
        publish("home/lock/state", "shut", true);
        List<StockMqttClient> locks = List.of(listen(LOCK, "#", 0), listen(LOCK, "#", 1), listen(LOCK, "#", 2));
        // More than the broker keeps in flight, so each must be cleared away for the last to arrive.
        IntStream.range(0, 600).forEach(i -> broker.publish("home/phone/x", bytes("private"), false));
        publish("prisec/phone/down", "private", false);
        publish("prisec/lock.1/up", "private", false);
        publish("prisec/lock.1/down", "reply", false);
        publish("home/lock/state", "open", true);

        for (StockMqttClient lock : locks) {
            assertThat(lock.received.next(3))
                    .containsExactly(
                            "home/lock/state=shut retained", "prisec/lock.1/down=reply", "home/lock/state=open");
        }
    }

    @Test
    void appliesAChangeOfLevelToOpenConnections() throws Exception {
        Mailbox written = tap("home/phone/#");
        StockMqttClient phone = listen(PHONE, "#", 1);
        phone.publish("home/phone/a", "before");
        assertThat(phone.received.next()).isEqualTo("home/phone/a=before");

        service.block("phone");
        phone.publish("home/phone/a", "blocked");
        publish("home/lock/a", "blocked", false);
        publish("prisec/phone/down", "hint", false);
        assertThat(phone.received.next()).isEqualTo("prisec/phone/down=hint");

        service.allow("phone", "home/phone/#", "home/#");
        phone.publish("home/phone/a", "after");
        assertThat(phone.received.next()).isEqualTo("home/phone/a=after");
        assertThat(written.next(2)).containsExactly("home/phone/a=before", "home/phone/a=after");
    }

    @Test
    void keepsASessionAcrossARestartAndChecksItsBacklogOnDelivery() throws Exception {
        listen(PHONE.inSession("it's/mine"), "home/#", 1).close();
        publish("home/lock/a", "1", false);
        publish("home/safe", "2", false);
        publish("home/lock/b", "3", false);
        broker.close();
        start();
        service.allow("phone", "home/phone/#", "home/lock/#");

        assertThat(connect(PHONE.inSession("it's/mine")).received.next(2))
                .containsExactly("home/lock/a=1", "home/lock/b=3");
    }

    @Test
    void keepsTheSessionsOfTwoDevicesWithOneClientIdApart() throws Exception {
        listen(PHONE.inSession("same"), "home/#", 1).close();
        publish("home/lock/a", "for the phone", false);
        StockMqttClient lock = listen(LOCK.inSession("same"), "home/lock/b", 1);
        StockMqttClient phone = connect(PHONE.inSession("same"));
        publish("home/lock/b", "for both", false);

        assertThat(phone.received.next(2)).containsExactly("home/lock/a=for the phone", "home/lock/b=for both");
        assertThat(lock.received.next()).isEqualTo("home/lock/b=for both");
    }

    @Test
    void leavesASharedMessageToAMemberThatMayReadIt() throws Exception {
        StockMqttClient lock = listen(LOCK, "$share/team/home/#", 1);
        StockMqttClient phone = listen(PHONE, "$share/team/home/#", 1);
        IntStream.range(0, 6).forEach(i -> publish("home/safe", "" + i, false));

        assertThat(phone.received.next(6))
                .isEqualTo(IntStream.range(0, 6).mapToObj(i -> "home/safe=" + i).toList());
        phone.close();
        publish("home/lock/a", "mine", false);
        assertThat(lock.received.next()).isEqualTo("home/lock/a=mine");
    }

    @Test
    void keepsASharedMessageOnlyForAMemberThatMayReadIt() throws Exception {
        listen(PHONE.inSession("s"), "$share/team/#", 1).close();
        StockMqttClient lock = listen(LOCK, "$share/team/#", 1);
        publish("garden/camera", "for neither", false);
        publish("home/safe", "for the phone", false);
        publish("home/lock/a", "mine", false);

        assertThat(lock.received.next()).isEqualTo("home/lock/a=mine");
        eventually().until(() -> queuesOf(broker, "phone").get(0).getMessageCount() == 1);
        assertThat(connect(PHONE.inSession("s")).received.next()).isEqualTo("home/safe=for the phone");
    }

    @Test
    void queuesNothingForAnAbsentDeviceThatItMayNotRead() throws Exception {
        listen(LOCK.inSession("s"), "#", 1).close();
        eventually().until(() -> queuesOf(broker, "lock.1").get(0).getConsumerCount() == 0);
        publish("home/safe", "1", false);
        publish("home/safe", "2", true);
        publish("home/lock/a", "mine", false);

        eventually().until(() -> queuesOf(broker, "lock.1").get(0).getMessageCount() > 0);
        assertThat(queuesOf(broker, "lock.1").get(0).getMessagesAdded()).isOne();
        assertThat(connect(LOCK.inSession("s")).received.next()).isEqualTo("home/lock/a=mine");
    }

    @Test
    void publishesOnlyTheWillsThatTheirDeviceMayWrite() throws Exception {
        Mailbox wills = tap("home/#");
        connect(PHONE.withWill("home/lock/forged")).leave(false);
        connect(PHONE.withWill("home/phone/polite")).leave(true);
        StockMqttClient lock = connect(LOCK.withWill("home/lock/blocked"));
        service.block("lock.1");
        lock.leave(false);
        connect(PHONE.withWill("home/phone/clean")).leave(false);
        assertThat(wills.next()).isEqualTo("home/phone/clean=gone");

        connect(PHONE.inSession("s").withWill("home/phone/persistent")).leave(false);
        assertThat(wills.next()).isEqualTo("home/phone/persistent=gone");
        assertThat(listen(PHONE, "home/+/clean", 1).received.next()).isEqualTo("home/phone/clean=gone retained");
    }

    @Test
    void endsTheConnectionsAndBacklogOfADeviceThatIsLoggedOut() throws Exception {
        listen(PHONE.inSession("s"), "home/#", 1).close();
        publish("home/lock/a", "old", false);
        StockMqttClient phone = listen(PHONE, "home/#", 1);
        StockMqttClient lock = connect(LOCK);
        service.revoke("phone");

        eventually().until(() -> !phone.isConnected());
        assertThatThrownBy(() -> connect(PHONE)).hasMessageMatching("Not authorized.*|Bad User.*");
        assertThat(lock.isConnected()).isTrue();
        service.allow("phone", "home/phone/#", "home/#");
        StockMqttClient successor = listen(PHONE.inSession("s"), "home/#", 1);
        publish("home/lock/a", "new", false);
        assertThat(successor.received.next()).isEqualTo("home/lock/a=new");
    }

    @Test
    void endsTheBacklogOfADeviceThatIsLoggedOutWhileTheBrokerIsStopped() throws Exception {
        listen(PHONE.inSession("s"), "home/#", 1).close();
        publish("home/lock/a", "old", false);
        assertThat(queuesOf(broker, "phone")).hasSize(1);

        whileStopped(broker, () -> service.revoke("phone"));

        eventually().until(broker::isUp);
        eventually().until(() -> queuesOf(broker, "phone").isEmpty());
    }

    @Test
    void holdsAMessageBackWhileRightsCannotBeLookedUp() throws Exception {
        StockMqttClient phone = listen(PHONE.inSession("s"), "home/#", 1);
        service.failing = true;
        publish("home/lock/a", "1", false);
        eventually().until(() -> !phone.isConnected());
        assertThat(phone.received.isEmpty()).isTrue();

        service.failing = false;
        assertThat(connect(PHONE.inSession("s")).received.next()).isEqualTo("home/lock/a=1");
    }

    @Test
    void refusesAPayloadBeyondTheLimitAndLeavesNoFileOfARefusedOne() throws Exception {
        Mailbox written = tap("home/#");
        StockMqttClient phone = connect(PHONE);
        phone.publish("home/lock/big", new byte[3 << 20], 1, false);
        eventually()
                .untilAsserted(
                        () -> assertThat(directory.resolve("large-messages")).isEmptyDirectory());

        catchThrowable(() -> phone.publish("home/phone/big", new byte[Envelope.MAX_BYTES + 1], 1, false));
        eventually().until(() -> !phone.isConnected());
        publish("home/end", "", false);
        assertThat(written.next()).isEqualTo("home/end=");
    }

    @Test
    void keepsAMessageSentAtQosZeroJustBeforeLeaving() throws Exception {
        Mailbox written = tap("home/#");
        StockMqttClient phone = connect(PHONE);
        phone.publish("home/phone/state", bytes("on"), 0, true);
        phone.close();
        assertThat(written.next()).isEqualTo("home/phone/state=on");
        broker.close();
        start();

        assertThat(tap("home/#").next()).isEqualTo("home/phone/state=on");
    }

    String scheme() {
        return "tcp";
    }

    private StockMqttClient connect(Visit visit) throws Exception {
        StockMqttClient client = version.connect(scheme() + "://127.0.0.1:" + broker.port(), visit);
        clients.add(client);
        return client;
    }

    private StockMqttClient listen(Visit visit, String filter, int qos) throws Exception {
        StockMqttClient client = connect(visit);
        client.subscribe(filter, qos);
        return client;
    }

    private Mailbox tap(String filter) {
        Mailbox mailbox = new Mailbox();
        broker.subscribe(TopicFilter.parse(filter), mailbox);
        return mailbox;
    }

    private void publish(String topic, String payload, boolean retained) {
        broker.publish(topic, bytes(payload), retained).join();
    }
}
