package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Brokers.assertRefused;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.mqtt.MqttOptions;

/** What a broker does not allow fails by its name, and costs nothing else. */
@ParameterizedClass
@EnumSource(names = {"MOSQUITTO", "MOSQUITTO_MQTT_5"})
public class BrokerLimitsTest {
    private final MqttHome.Kind kind;

    @TempDir
    Path directory;

    @AutoClose
    private MqttHome home;

    BrokerLimitsTest(MqttHome.Kind kind) {
        this.kind = kind;
    }

    @Test
    void retainedMessagesAndWillsOnABrokerWithoutThem() {
        home = new MqttHome(kind, directory, "retain_available false");
        PrisecClient sensor = home.connect("sensor");

        assertRefused(() -> sensor.publishRetained("state/heat", bytes("on")), Reason.BROKER_REFUSED, "retain");
        assertRefused(
                () -> home.connect(
                        home.url(), home.enrol("phone"), home.options.withWill("state/phone", bytes("away"))),
                Reason.BROKER_REFUSED,
                "retain");
    }

    @Test
    void aRefusedMessageHoldsUpNoLaterOne() {
        home = new MqttHome(kind, directory, "max_packet_size 1000");
        Mailbox phone = subscribe(home.connect("phone"), "kitchen/#");
        PrisecClient sensor = home.connect("sensor");
        sensor.publish("kitchen/a", bytes("first"));

        Delivery photo = sensor.publishAsync("kitchen/a", new byte[2000]);
        List<Delivery> later = IntStream.range(0, 20)
                .mapToObj(i -> sensor.publishAsync("kitchen/a", bytes("" + i)))
                .toList();

        assertRefused(photo::await, kind.isMqtt5() ? Reason.TOO_LARGE : Reason.BROKER_REFUSED, "limit");
        later.forEach(Delivery::await);
        assertThat(phone.next()).isEqualTo("kitchen/a=first");
        IntStream.range(0, 20).forEach(i -> assertThat(phone.next()).isEqualTo("kitchen/a=" + i));
    }

    @Test
    void aBrokerWithoutQos1() throws IOException {
        int port = Mosquitto.freePort();
        home = new MqttHome(kind, directory, "listener " + port + " 127.0.0.1", "max_qos 0");

        assertRefused(
                () -> home.connect("mqtt://127.0.0.1:" + port, home.enrol("phone"), home.options),
                Reason.BROKER_REFUSED,
                "QoS 1");
    }

    @Test
    void aRefusedSubscriptionLeavesTheOthers() throws Exception {
        home = new MqttHome(kind, directory, Mosquitto.refusingSubscriptions(directory, "user", "secret", "door/#"));
        PrisecClient phone = home.connect(home.url(), home.enrol("phone"), home.options.withLogin("user", "secret"));
        Mailbox kitchen = subscribe(phone, "kitchen/#");

        assertRefused(() -> subscribe(phone, "door/#"), Reason.DENIED, "ACL");

        phone.publish("kitchen/a", bytes("on"));
        assertThat(kitchen.next()).isEqualTo("kitchen/a=on");
        assertThat(home.rejections.isEmpty()).isTrue();
    }

    @Test
    void aSubscriptionThatIsRefusedLaterIsReported() throws Exception {
        home = new MqttHome(kind, directory, Mosquitto.refusingSubscriptions(directory, "user", "secret", "other"));
        PrisecClient phone = home.connect(home.url(), home.enrol("phone"), home.options.withLogin("user", "secret"));
        Subscription door = phone.subscribe("door/#", message -> {});

        Mosquitto.refusingSubscriptions(directory, "user", "secret", "door/#");
        home.restartBroker();

        assertThat(home.rejections.next()).isEqualTo("door/# DENIED");
        eventually().until(() -> door.refusal().equals(Optional.of(Reason.DENIED)));
    }

    @Test
    void aBrokerThatAllowsALoginOnlyOneClientId() throws Exception {
        String settings = Mosquitto.refusingSubscriptions(directory, "user", "secret", "other");
        Path rules = directory.resolve("rules.json");
        Files.writeString(
                rules, Files.readString(rules).replace("\"username\"", "\"clientid\": \"mine\", \"username\""));
        home = new MqttHome(kind, directory, settings);
        MqttOptions mine = home.options.withLogin("user", "secret").withClientId("mine");

        try (PrisecClient phone = home.connect(home.url(), home.enrol("phone"), mine)) {
            assertRefused(() -> subscribe(phone, "door/#"), Reason.LOGIN_REFUSED, "'mine-'; allow such ids");
        }
        PrisecClient tablet = home.connect(home.url(), home.enrol("tablet"), mine.withOneConnection());
        Mailbox door = subscribe(tablet, "door/#");
        tablet.publish("door/a", bytes("open"));

        assertThat(door.next()).isEqualTo("door/a=open");
    }

    @Test
    void aLinkThatTheBrokerWillNotCarry() throws IOException {
        Path acl = Files.writeString(directory.resolve("acl"), "topic #\nuser phone\ntopic read #\n");
        // MQTT 3.1.1 has no refusal but a hang-up, which Mosquitto keeps for a packet that is too large.
        home = new MqttHome(kind, directory, "max_queued_messages 1000", "acl_file " + acl, "max_packet_size 200");
        PrisecClient phone = home.connect("phone");
        String topic = kind.isMqtt5() ? "kitchen/a" : "kitchen/" + "a".repeat(200);
        Reason reason = kind.isMqtt5() ? Reason.LOGIN_REFUSED : Reason.BROKER_REFUSED;

        assertRefused(() -> phone.publish(topic, bytes("on")), reason, "prisec/phone/up");
        assertRefused(() -> subscribe(phone, topic), reason, "prisec/phone/up");
    }
}
