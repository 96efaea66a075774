package org.ubipri.prisec.cli.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Between two Mosquittos. For 3.1.1, the plain one is behind a proxy that turns MQTT 5 away. */
@ParameterizedClass
@EnumSource(Version.class)
class RelayTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Parameter
    private Version version;

    private final CloseStack opened = new CloseStack();
    private final List<String> reports = new CopyOnWriteArrayList<>();
    private MqttHome home;
    private Mosquitto plain;
    private TcpProxy toPlain;
    private TcpProxy toSealed;
    private Credentials identity;
    private PrisecClient device;
    private StockMqttClient program;
    private Availability availability;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        home = opened.push(new MqttHome(MqttHome.Kind.MOSQUITTO, directory, "persistence false"));
        plain = opened.push(Mosquitto.start("persistence false"));
        toPlain = opened.push(new TcpProxy(plain.port()));
        toPlain.refusesMqtt5 = version == Version.V3_1_1;
        toSealed = opened.push(new TcpProxy(home.port()));
        identity = home.enrol("relay");
        device = home.connect("device");
        program = visit();
    }

    @AfterEach
    void stop() throws Exception {
        opened.closeAll();
    }

    @Test
    void eachMessageCrossesOnceWhenTheFiltersOverlap() throws Exception {
        relay("#", "#");
        Mailbox sealed = subscribe(device, "kitchen/#");
        program.subscribe("kitchen/#", 1);
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            device.publishAsync("kitchen/temp", bytes("" + i / 10));
            program.publish("kitchen/temp", "" + i / 10);
            expected.addAll(List.of("kitchen/temp=" + i / 10, "kitchen/temp=" + i / 10));
        }
        assertThat(sealed.next(200)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(program.received.next(200)).containsExactlyInAnyOrderElementsOf(expected);

        for (String last : List.of("end", "really")) {
            program.publish("kitchen/end", last);
            assertThat(sealed.next()).isEqualTo("kitchen/end=" + last);
            assertThat(program.received.next()).isEqualTo("kitchen/end=" + last);
            device.publish("kitchen/end", bytes(last));
            assertThat(sealed.next()).isEqualTo("kitchen/end=" + last);
            assertThat(program.received.next()).isEqualTo("kitchen/end=" + last);
        }
    }

    @Test
    void retainFlagsAndClearingsReachThePlainBroker() throws Exception {
        device.publishRetained("state/before", bytes("1"));
        program.subscribe("#", 1);
        relay("state/#", "state/#");
        assertThat(program.received.next()).isEqualTo("state/before=1");
        device.publishRetained("state/live", bytes("2"));
        device.publish("state/passing", bytes("3"));
        device.publishRetained("state/gone", bytes("4"));
        home.broker().publish("state/never", new byte[0], true).join();
        home.broker().publish("state/gone", new byte[0], true).join();

        assertThat(program.received.next(4))
                .containsExactly("state/live=2", "state/passing=3", "state/gone=4", "state/gone=");
        assertThat(retainedOnPlain()).containsExactlyInAnyOrder("state/before=1 retained", "state/live=2 retained");
    }

    @Test
    void aRetainedValueThatWasDeniedGoesOnceTheLevelAllowsIt() throws Exception {
        Mailbox sealed = subscribe(device, "state/#");
        relay("state/in/#", "state/out/#");
        home.setLevel("relay", AccessLevel.BLOCKED);
        retain("state/out/lamp", "on");
        await().atMost(PATIENCE).until(() -> reports.stream().anyMatch(line -> line.startsWith("not relayed: DENIED")));

        home.setLevel("relay", AccessLevel.BASIC);
        assertThat(sealed.next()).isEqualTo("state/out/lamp=on retained");
    }

    @Test
    void retainFlagsAndClearingsReachTheSealedBroker() throws Exception {
        retain("state/before", "1");
        Mailbox sealed = subscribe(device, "state/#");
        relay("state/both/#", "state/#");
        assertThat(sealed.next()).isEqualTo("state/before=1 retained");
        retain("state/live", "2");
        program.publish("state/live", "3");
        retain("state/both/gone", "4");
        assertThat(sealed.next(3))
                .containsExactly("state/live=2 retained", "state/live=3", "state/both/gone=4 retained");
        retain("state/both/gone", "");
        program.publish("state/end", "!");
        assertThat(sealed.next()).isEqualTo("state/end=!");

        Mailbox late = subscribe(home.connect("late"), "state/#");
        device.publish("state/end", bytes("!"));
        assertThat(late.next(3))
                .containsExactlyInAnyOrder("state/before=1 retained", "state/live=2 retained", "state/end=!");
    }

    @Test
    void aRetainedCommandGoesOnceAndNeverAgain() throws Exception {
        retain("valve/main", "stale");
        Mailbox valve = subscribe(device, "valve/#");
        Relay first = relay("state/#", "valve/#");
        retain("valve/main", "open");
        assertThat(valve.next()).isEqualTo("valve/main=open");

        reports.clear();
        toPlain.cut();
        eventually().until(() -> reports.stream().anyMatch(line -> line.contains("NOT_RETAINABLE")));
        first.close();
        relay("state/#", "valve/#");
        program.publish("valve/main", "shut");
        assertThat(valve.next()).isEqualTo("valve/main=shut");
    }

    @Test
    void itsOwnRetainedCopyIsNeverSealed() throws Exception {
        device.publishRetained("state/heat", bytes("old"));
        program.subscribe("#", 1);
        Relay first = relay("#", "#");
        program.received.next();
        first.close();
        device.publishRetained("state/heat", bytes("new"));
        Mailbox sealed = subscribe(device, "state/#");
        relay("#", "#");
        program.publish("state/end", "!");

        assertThat(sealed.next(2)).containsExactly("state/heat=new retained", "state/end=!");
    }

    @Test
    void aPlainBrokerThatRestartsGetsItsValuesBackAndWhatItMissed() throws Exception {
        Mailbox valve = subscribe(device, "valve/#");
        program.subscribe("#", 1);
        relay("state/#", "valve/#");
        device.publishRetained("state/heat", bytes("on"));
        program.received.next();
        toPlain.broken = true;
        plain.restart();
        device.publish("state/door", bytes("missed"));
        program = visit();
        program.subscribe("state/#", 1);
        toPlain.broken = false;

        assertThat(program.received.next(2)).containsExactlyInAnyOrder("state/heat=on", "state/door=missed");
        assertThat(retainedOnPlain()).containsExactly("state/heat=on retained");
        program.publish("valve/main", "open");
        assertThat(valve.next()).isEqualTo("valve/main=open");
    }

    @Test
    void aSealedBrokerThatRestartsGetsItsValuesBackAndNoOldCommand() throws Exception {
        Mailbox tap = new Mailbox();
        home.broker().subscribe(TopicFilter.parse("state/#"), tap);
        opened.push(Relay.start(
                plan("state/in/#", List.of("state/out/#", "valve/#"), toPlain.url(), Duration.ofSeconds(2)),
                identity,
                reports::add));
        retain("state/out/kept", "1");
        tap.next();
        toSealed.broken = true;
        home.restartBroker();
        program.publish("valve/main", "late");
        retain("state/out/new", "2");
        eventually().until(() -> reports.stream().anyMatch(line -> line.contains("valve/main")));
        PrisecClient reader = home.connect("reader");
        Mailbox states = subscribe(reader, "state/out/#");
        Mailbox valve = subscribe(reader, "valve/#");
        program.subscribe("state/in/#", 1);
        toSealed.broken = false;

        List<String> seen = new ArrayList<>();
        while (!seen.containsAll(List.of("state/out/kept=1 retained", "state/out/new=2 retained"))) {
            seen.add(states.next());
        }
        program.publish("valve/main", "fresh");
        assertThat(valve.next()).isEqualTo("valve/main=fresh");
        reader.publishRetained("state/in/heat", bytes("on"));
        assertThat(program.received.next()).isEqualTo("state/in/heat=on");
    }

    @Test
    void aCommandWhoseWriterIsRevokedWhileThePlainBrokerIsAwayIsDroppedAndReported() throws Exception {
        PrisecClient guest = home.connect("guest");
        sendWhileThePlainBrokerIsAway(guest);
        home.setLevel("guest", AccessLevel.BLOCKED);
        // Longer than the hint takes. From then on the relay would also ask by itself.
        Thread.sleep(1000);
        toPlain.broken = false;

        assertBothDroppedAndTheNextRelayed("REVOKED");
    }

    @Test
    void aCommandThatOutwaitsItsLeaseIsDroppedAndReported() throws Exception {
        String brief = """
                {"environment": "home", "topic": "valve/#", "kind": "commands", "write": "GUEST", "read": "GUEST",
                 "leaseSeconds": 2}""";
        home.keys.administer("test", site -> site.putChannel(Channel.read("valve", Fields.parse(brief))));
        sendWhileThePlainBrokerIsAway(device);
        Thread.sleep(2500);
        toPlain.broken = false;

        assertBothDroppedAndTheNextRelayed("EXPIRED");
    }

    @Test
    void aRevokedWritersValueIsNotWrittenAgain() throws Exception {
        program.subscribe("state/#", 1);
        relay("state/#", "valve/#");
        home.connect("guest").publishRetained("state/guest", bytes("1"));
        device.publishRetained("state/heat", bytes("on"));
        program.received.next(2);
        toPlain.broken = true;
        plain.restart();
        home.setLevel("guest", AccessLevel.BLOCKED);
        program = visit();
        program.subscribe("state/#", 1);
        toPlain.broken = false;

        assertThat(program.received.next()).isEqualTo("state/heat=on");
        eventually().until(() -> reports.stream().anyMatch(line -> line.startsWith("not relayed: REVOKED")));
        assertThat(retainedOnPlain()).containsExactly("state/heat=on retained");
    }

    @Test
    void bothSidesLearnWhetherItRuns() throws Exception {
        availability = Availability.of("state/relay", "offline", "online");
        Mailbox sealed = subscribe(device, "state/#");
        program.subscribe("state/#", 1);
        // Its very first subscription would change its will's key, and it would announce itself twice.
        try (PrisecClient earlierRun = PrisecMqtt.connect(home.url(), identity)) {
            earlierRun.subscribe("state/#", message -> {});
        }
        Relay relay = relay("#", "#");
        assertThat(sealed.next()).isEqualTo("state/relay=online retained");
        assertThat(program.received.next()).isEqualTo("state/relay=online");

        toSealed.cut();
        toPlain.cut();
        assertThat(sealed.next(2)).containsExactly("state/relay=offline retained", "state/relay=online retained");
        assertThat(program.received.next(2)).containsExactly("state/relay=offline", "state/relay=online");

        relay.close();
        assertThat(sealed.next()).isEqualTo("state/relay=offline retained");
        assertThat(program.received.next()).isEqualTo("state/relay=offline");
    }

    @Test
    void aBurstKeepsItsOrder() throws Exception {
        Mailbox sealed = subscribe(device, "kitchen/#");
        relay("state/#", "kitchen/#");
        try (Broker quick = Brokers.connect(plain.url())) {
            IntStream.range(0, 2999).forEach(i -> quick.publish("kitchen/" + i % 50, bytes("" + i), false));
            quick.publish("kitchen/49", bytes("2999"), false).join();
        }

        assertThat(sealed.next(3000))
                .isEqualTo(IntStream.range(0, 3000)
                        .mapToObj(i -> "kitchen/" + i % 50 + "=" + i)
                        .toList());
    }

    @Test
    void theSealedBrokerUnderAnotherAddressIsNoPlainOne() {
        assertThatThrownBy(() -> Relay.start(plan("#", List.of("#"), home.url(), PATIENCE), identity, reports::add))
                .hasMessageContaining("name a separate broker");
    }

    /** The first waits in the relay's handler, and the second behind it. */
    private void sendWhileThePlainBrokerIsAway(PrisecClient writer) throws Exception {
        program.subscribe("valve/#", 1);
        relay("valve/#", "state/#");
        writer.publish("valve/main", bytes("STATUS"));
        program.received.next();
        toPlain.broken = true;
        toPlain.cut();
        writer.publish("valve/main", bytes("UNLOCK"));
        writer.publish("valve/main", bytes("UNLOCK"));
    }

    private void assertBothDroppedAndTheNextRelayed(String reason) throws Exception {
        eventually()
                .until(() -> reports.stream()
                                .filter(line -> line.contains(reason + " on"))
                                .count()
                        >= 2);
        device.publish("valve/main", bytes("LOCK"));
        assertThat(program.received.next()).isEqualTo("valve/main=LOCK");
    }

    private Relay relay(String open, String seal) {
        return opened.push(Relay.start(plan(open, List.of(seal), toPlain.url(), PATIENCE), identity, reports::add));
    }

    private RelayPlan plan(String open, List<String> seal, String plainUrl, Duration timeout) {
        return new RelayPlan(
                Filters.parse(List.of(open)),
                Filters.parse(seal),
                new ClientSetup(
                        BrokerAddress.parse(toSealed.url()).speaking(version == Version.V5),
                        ClientOptions.defaults().withTimeout(timeout)),
                BrokerAddress.parse(plainUrl).speaking(true),
                null,
                ConnectOptions.DEFAULT,
                availability);
    }

    private void retain(String topic, String payload) throws Exception {
        program.publish(topic, bytes(payload), 1, true);
    }

    private List<String> retainedOnPlain() throws Exception {
        StockMqttClient late = visit();
        late.subscribe("#", 1);
        late.publish("end", "");
        List<String> values = new ArrayList<>();
        for (String next = late.received.next(); !next.equals("end="); next = late.received.next()) {
            values.add(next);
        }
        return values;
    }

    private StockMqttClient visit() throws Exception {
        return opened.push(Version.V3_1_1.connect(plain.port(), new Visit(null, null, "", false, null)));
    }
}
