package org.ubipri.prisec.cli.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.RawMqtt;

/** What can be done on the MQTT port without a password, and with too many connections. */
class MqttUnauthenticatedIT extends OnSmallHeap {
    @Test
    void idleConnectionsDisplaceEachOtherAndKeepNoDeviceOut() throws Exception {
        Device device = enrol();
        RawMqtt earlier = loggedIn(4, device);
        long displaced = brokerRefusals("too_many");

        for (int i = 0; i < HEAP.brokerLogins() + 50; i++) {
            tcp().send(i % 2 == 0 ? new byte[0] : RawMqtt.header(RawMqtt.CONNECT, 50));
        }

        eventually().until(() -> brokerRefusals("too_many") >= displaced + 50);
        loggedIn(4, device).subscribe("home/none");
        earlier.subscribe("home/none");
    }

    @Test
    void halfSentLoginsShareOneAllowance() throws Exception {
        long displaced = brokerRefusals("too_many");
        byte[] will = RawMqtt.string("x".repeat(60_000));
        byte[] connect = RawMqtt.packet(
                RawMqtt.CONNECT, RawMqtt.string("MQTT"), new byte[] {4, 6, 0, 0}, RawMqtt.string(""), will, will);

        for (int i = 0; i < 100; i++) {
            tcp().offer(Arrays.copyOf(connect, connect.length - 1));
        }

        // 8 MiB hold 69 of them.
        eventually().until(() -> brokerRefusals("too_many") >= displaced + 31);
        loggedIn(4, enrol());
    }

    @Test
    void hangsUpOnAHugeLoginAndOnWhatIsNotMqtt() throws Exception {
        long tooLarge = brokerRefusals("too_large");
        long notMqtt = brokerRefusals("not_mqtt");
        for (byte[] start : List.of(
                RawMqtt.header(RawMqtt.CONNECT, 1 << 20),
                new byte[] {RawMqtt.CONNECT, -1, -1, -1, -1, -1},
                "POST / HTTP/1.1\r\nContent-Length: 2000000000\r\n\r\n".getBytes(UTF_8),
                RawMqtt.packet(RawMqtt.PUBLISH, RawMqtt.string("home/a")))) {
            RawMqtt stranger = tcp();
            stranger.send(start);
            assertThat(stranger.isHungUpOn()).isTrue();
        }
        assertThat(brokerRefusals("too_large")).isEqualTo(tooLarge + 1);
        assertThat(brokerRefusals("not_mqtt")).isEqualTo(notMqtt + 3);
    }

    @Test
    void refusedLoginsAndGarbageAreCountedAndFillNeitherLogNorTrail() throws Exception {
        Device device = enrol();
        long refused = brokerRefusals("login");
        long lines = gateway.log().lines().count();

        for (int i = 0; i < 100; i++) {
            try (RawMqtt garbage = tcp();
                    RawMqtt guesser = tcp()) {
                garbage.send(
                        RawMqtt.packet(RawMqtt.CONNECT, i % 2 == 0 ? noise(i + 8) : RawMqtt.string("MQxx, or so")));
                assertThat(guesser.logIn(4 + i % 2, "", device.id, "guess")[1]).isNotZero();
            }
        }

        assertThat(brokerRefusals("login")).isEqualTo(refused + 100);
        assertThat(gateway.log().lines().count()).isLessThan(lines + 20);
        assertThat(gateway.get("events?type=refusal&device=" + device.id).each("code"))
                .containsOnly("LOGIN_FAILED")
                .hasSizeLessThan(20);
    }

    @Test
    void aDeviceThatKeepsConnectingLosesItsOldestConnection() throws Exception {
        Device device = enrol();
        List<RawMqtt> connections = new ArrayList<>();
        while (connections.size() <= 128) {
            connections.add(loggedIn(4, device));
        }

        assertThat(connections.get(0).isHungUpOn()).isTrue();
        connections.get(1).subscribe("home/none");
    }
}
