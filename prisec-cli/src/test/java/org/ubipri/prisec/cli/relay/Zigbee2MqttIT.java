package org.ubipri.prisec.cli.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.cli.relay.SimulatedZigbee.NAMES;
import static org.ubipri.prisec.cli.relay.SimulatedZigbee.OFFLINE;
import static org.ubipri.prisec.cli.relay.SimulatedZigbee.ONLINE;
import static org.ubipri.prisec.cli.relay.SimulatedZigbee.STATUS;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** The files of examples/zigbee2mqtt as they are shipped, between a simulated site and the real Node-RED. */
@Tag("slow")
class Zigbee2MqttIT {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Path EXAMPLE = ROOT.resolve("examples/zigbee2mqtt");

    private final CloseStack opened = new CloseStack();
    private final List<Program> relays = new ArrayList<>();

    @TempDir
    private Path home;

    private ServeProcess gateway;
    private SimulatedZigbee zigbee;
    private NodeRed nodeRed;

    @AfterEach
    void stop() throws Exception {
        opened.closeAll();
    }

    @ParameterizedTest(name = "on Mosquitto: {0}")
    @ValueSource(booleans = {false, true})
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void nodeRedRunsFiftyDevicesThroughSixChannels(boolean onMosquitto) throws Exception {
        Mosquitto.program("node-red");
        startTheSite(onMosquitto);
        Mosquitto besideZigbee = opened.push(Mosquitto.start());
        Mosquitto besideNodeRed = opened.push(Mosquitto.start());
        TcpProxy line = opened.push(new TcpProxy(besideZigbee.port()));

        // Each starts after the one before has published, so all that arrives at first is retained values.
        zigbee = opened.push(new SimulatedZigbee(line.url()));
        Program zigbeeRelay = relay("zigbee", besideZigbee);
        relay("automation", besideNodeRed);
        nodeRed = opened.push(new NodeRed(home, besideNodeRed)).connected();
        awaitHeard("homeassistant/status=online");
        awaitEverything();

        switchEveryLight();
        useEveryKindOfCommand();
        actAsThePanel();
        changeTheNetwork();

        line.cut();
        awaitSeen(STATUS, OFFLINE + " retained");
        zigbee = opened.push(new SimulatedZigbee(line.url()));
        awaitEverything();

        zigbeeRelay.close();
        awaitSeen(STATUS, OFFLINE + " retained");
        relay("zigbee", besideZigbee);
        awaitSeen(STATUS, ONLINE + " retained");
        send("zigbee2mqtt/lamp_1/set", "{\"state\":\"ON\"}");

        nodeRed.close();
        awaitHeard("homeassistant/status=offline");
        for (Program relay : relays) {
            assertThat(relay.err().lines()).containsOnly("listening");
        }
    }

    private void startTheSite(boolean onMosquitto) throws Exception {
        String[] options = onMosquitto
                ? new String[] {"--broker", opened.push(Mosquitto.start()).url()}
                : new String[0];
        gateway = opened.push(new ServeProcess(home, Map.of(), options));
        // As in the release archive, where the launcher builds nothing.
        Files.copy(ROOT.resolve("prisec"), home.resolve("prisec"));
        for (String built : List.of("prisec.jar", "prisec-client.jar", "lib")) {
            Files.createSymbolicLink(
                    home.resolve(built), Path.of("target", built).toAbsolutePath());
        }
        run("./prisec", "apply", EXAMPLE + "/site.yaml", "--url", gateway.httpUrl(), "--credentials-dir", ".")
                .exits(0);
        assertThat(gateway.get("channels").each("id")).hasSize(6);
    }

    /** Node-RED's own flow does it, with the command topics that it has discovered. */
    private void switchEveryLight() {
        zigbee.heard.clear();
        zigbee.publish("zigbee2mqtt/Hall button/action", "single", false);

        eventually()
                .untilAsserted(() -> assertThat(zigbee.heard)
                        .containsExactlyInAnyOrderElementsOf(NAMES.stream()
                                .map(name -> "zigbee2mqtt/" + name + "/set={\"state\":\"ON\"}")
                                .toList()));
        awaitEverything();
    }

    private void useEveryKindOfCommand() {
        for (String name : NAMES.subList(0, 5)) {
            send("zigbee2mqtt/" + name + "/set/state", "OFF");
            send("zigbee2mqtt/" + name + "/left/set", "{\"state\":\"OFF\"}");
            send("zigbee2mqtt/" + name + "/get", "{\"state\":\"\"}");
        }
        send("zigbee2mqtt/bridge/request/permit_join", "{\"time\":254}");
        send("zigbee2mqtt/bridge/request/device/rename", "{\"from\":\"a\",\"to\":\"b\"}");
        send("zigbee2mqtt/bridge/request/health_check", "");
        awaitSeen("zigbee2mqtt/bridge/response/health_check", "{\"status\":\"ok\"}");
        awaitEverything();
    }

    private void actAsThePanel() throws Exception {
        try (PrisecClient panel = PrisecMqtt.connect(
                gateway.mqttUrl(), Credentials.read(Files.readAllBytes(home.resolve("panel.json"))))) {
            panel.publish("zigbee2mqtt/hall/lamp 3/set", bytes("{\"state\":\"ON\",\"by\":\"panel\"}"));
            awaitSeen("zigbee2mqtt/hall/lamp 3", "{\"state\":\"ON\"}");

            for (String topic : List.of(
                    "zigbee2mqtt/hall/lamp 3",
                    "zigbee2mqtt/bridge/request/permit_join",
                    "homeassistant/light/light0/config")) {
                assertThatThrownBy(() -> panel.publish(topic, bytes("{}")))
                        .hasFieldOrPropertyWithValue("reason", Reason.DENIED);
            }
            assertThatThrownBy(() -> panel.publish("zigbee2mqtt/a/set/zigbee2mqtt/bridge/request/restart", bytes("")))
                    .hasFieldOrPropertyWithValue("reason", Reason.NO_CHANNEL);
        }
    }

    /** One device goes out of reach, and another is removed. */
    private void changeTheNetwork() {
        zigbee.publish("zigbee2mqtt/up/bath/spot4/availability", OFFLINE, true);
        zigbee.publish("zigbee2mqtt/Küche Licht 2", "", true);
        zigbee.publish(SimulatedZigbee.discoveryOf("Küche Licht 2"), "", true);
        zigbee.publish("zigbee2mqtt/bridge/event", "{\"type\":\"device_leave\"}", false);
        awaitEverything();
    }

    private void send(String topic, String payload) {
        nodeRed.publish(topic, payload);
        awaitHeard(topic + "=" + payload);
    }

    private void awaitHeard(String message) {
        eventually().untilAsserted(() -> assertThat(zigbee.heard).contains(message));
    }

    private void awaitSeen(String topic, String payload) {
        eventually().untilAsserted(() -> assertThat(nodeRed.seen()).containsEntry(topic, payload));
    }

    /** Node-RED has the last payload and the retain flag of every topic that the site has published. */
    private void awaitEverything() {
        eventually().pollInterval(Duration.ofMillis(200)).untilAsserted(() -> {
            Map<String, Object> seen = nodeRed.seen();
            Map<String, String> missing = new HashMap<>(zigbee.published);
            missing.entrySet().removeIf(each -> each.getValue().equals(seen.get(each.getKey())));
            assertThat(missing.keySet()).isEmpty();
        });
    }

    private Program relay(String device, Mosquitto plain) throws Exception {
        Program relay = run(
                EXAMPLE + "/" + device + "-relay",
                "--credentials=" + device + ".json",
                "--url=" + gateway.mqttUrl(),
                "--plain=" + plain.url());
        relays.add(relay);
        return relay.until("listening");
    }

    private Program run(String... command) throws Exception {
        Map<String, String> variables = Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "JAVA_OPTS", String.join(" ", Program.QUICK_START),
                "PRISEC_TOKEN", gateway.adminToken());
        return opened.push(new Program(home, variables, List.of(command)));
    }
}
