package org.ubipri.prisec.cli.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.mqtt.spi.client.ClientSetup;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;

/** The relay beside a program that has its states, its commands and its own will in one tree. */
class RelayedProgramTest {
    private final CloseStack opened = new CloseStack();
    private final List<String> reports = new CopyOnWriteArrayList<>();
    private MqttHome home;
    private TcpProxy toPlain;
    private TcpProxy toSealed;
    private PrisecClient device;
    private StockMqttClient program;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        home = opened.push(new MqttHome(MqttHome.Kind.MOSQUITTO, directory));
        Mosquitto plain = opened.push(Mosquitto.start("max_queued_messages 30"));
        toPlain = opened.push(new TcpProxy(plain.port()));
        toSealed = opened.push(new TcpProxy(home.port()));
        device = home.connect("device");
        program = opened.push(Version.V3_1_1.connect(plain.port(), new Visit(null, null, "", false, "state/status")));
    }

    @AfterEach
    void stop() throws Exception {
        opened.closeAll();
    }

    @Test
    void onlyCommandsComeInAtAnyDepthAndStoredStatesGoOut() throws Exception {
        program.publish("state/hall/lamp", bytes("off"), 1, true);
        Mailbox sealed = subscribe(device, "state/hall/lamp");
        relay(null);
        assertThat(sealed.next()).isEqualTo("state/hall/lamp=off retained");
        program.subscribe("state/#", 1);
        program.received.next();

        device.publish("state/hall/lamp", bytes("no command"));
        home.broker().publish("state/hall/lamp", new byte[0], true).join();
        List<String> commands =
                List.of("state/fan/set", "state/hall/lamp/set/state", "state/a/set/get", "state/fan/get");
        commands.forEach(topic -> device.publish(topic, bytes("1")));

        assertThat(program.received.next(4))
                .isEqualTo(commands.stream().map(topic -> topic + "=1").toList());
    }

    @Test
    void theProgramIsOfflineWheneverItCannotBeReached() throws Exception {
        program.publish("state/status", bytes("up"), 1, true);
        Mailbox sealed = subscribe(device, "state/status");
        relay(Availability.of("state/status", "unreachable", null));
        awaitStatus(sealed, "up");

        for (TcpProxy proxy : List.of(toSealed, toPlain)) {
            proxy.broken = true;
            proxy.cut();
            awaitStatus(sealed, "unreachable");
            proxy.broken = false;
            awaitStatus(sealed, "up");
        }
        program.leave(false);
        awaitStatus(sealed, "gone");
    }

    @Test
    void valuesThatThePlainBrokerDropsAreReported() throws Exception {
        for (int i = 0; i < 400; i++) {
            program.publish("state/" + i, bytes("1"), 1, true);
        }
        Mailbox sealed = subscribe(device, "state/#");
        relay(null);
        // The relay takes 256 at once, and the queue holds 30 more.
        sealed.next(286);
        program.publish("state/later", "1");

        eventually().untilAsserted(() -> assertThat(reports).anyMatch(line -> line.contains("dropped 114 messages")));
    }

    /** A status may come twice, when the will's key changes. */
    private static void awaitStatus(Mailbox sealed, String status) {
        eventually().until(() -> sealed.next().equals("state/status=" + status + " retained"));
    }

    private void relay(Availability availability) {
        RelayPlan plan = new RelayPlan(
                Filters.parse(List.of("state/{path}/set/#", "state/{path}/get/#")),
                Filters.parse(List.of("state/#")),
                new ClientSetup(
                        BrokerAddress.parse(toSealed.url()),
                        ClientOptions.defaults().withTimeout(Duration.ofMinutes(1))),
                BrokerAddress.parse(toPlain.url()).speaking(true),
                null,
                ConnectOptions.DEFAULT,
                availability);
        opened.push(Relay.start(plan, home.enrol("relay"), reports::add));
    }
}
