package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Brokers.assertRefused;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.MqttHome;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;

/** On a Mosquitto whose second port makes the user's name the client id, as hosted brokers do. */
@ParameterizedClass
@EnumSource(names = {"MOSQUITTO", "MOSQUITTO_MQTT_5"})
class ClientIdsTest {
    private static final ConnectOptions ONE = ConnectOptions.DEFAULT.withOneConnection(true);

    private final MqttHome.Kind kind;

    @TempDir
    Path directory;

    @AutoClose
    private MqttHome home;

    private String tied;
    private MqttOptions one;

    ClientIdsTest(MqttHome.Kind kind) {
        this.kind = kind;
    }

    @BeforeEach
    void start() throws IOException {
        int port = Mosquitto.freePort();
        home = new MqttHome(kind, directory, "listener " + port + " 127.0.0.1", "use_username_as_clientid true");
        tied = "mqtt://127.0.0.1:" + port;
        one = home.options.withOneConnection();
    }

    @Test
    void aSecondConnectionFailsByNameAndPublishingGoesOn() {
        Mailbox tablet = subscribe(home.connect("tablet"), "kitchen/#");
        PrisecClient phone = home.connect(tied, home.enrol("phone"), home.options);

        assertRefused(() -> subscribe(phone, "kitchen/#"), Reason.TAKEN_OVER, "one-connection");
        assertRefused(() -> subscribe(phone, "door/#"), Reason.TAKEN_OVER, "one-connection");
        assertRefused(
                () -> home.connect(tied, home.enrol("lamp"), home.options.withWill("state/lamp", bytes("away"))),
                Reason.TAKEN_OVER,
                "one-connection");

        phone.publish("kitchen/a", bytes("on"));
        assertThat(tablet.next()).isEqualTo("kitchen/a=on");
    }

    @Test
    void oneConnectionGetsKeysPastTheMessagesThatNeedThem() {
        PrisecClient phone = home.connect(tied, home.enrol("phone"), one);
        Mailbox answers = subscribe(phone, "door/#");
        phone.subscribe("kitchen/#", message -> phone.publish("door/a", message.payload()));
        PrisecClient sensor = home.connect(tied, home.enrol("sensor"), one);

        IntStream.range(0, 200).forEach(i -> sensor.publishAsync("kitchen/a", bytes("" + i)));

        IntStream.range(0, 200).forEach(i -> assertThat(answers.next()).isEqualTo("door/a=" + i));
        assertThat(home.rejections.isEmpty()).isTrue();
        home.restartBroker();
        assertThat(home.rejections.next(2)).containsExactlyInAnyOrder("door/# MISSED", "kitchen/# MISSED");
    }

    @Test
    void oneConnectionKeepsItsWillCurrentWithoutFiringIt() throws IOException {
        Mailbox tablet = subscribe(home.connect("tablet"), "state/#");
        Mailbox guest = subscribe(home.connect(home.url(), home.enrol("guest"), MqttOptions.defaults()), "state/#");
        try (TcpProxy proxy = new TcpProxy(Integer.parseInt(tied.substring(tied.lastIndexOf(':') + 1)))) {
            PrisecClient phone =
                    home.connect(proxy.url(), home.enrol("phone"), one.withWill("state/phone", bytes("away")));
            subscribe(phone, "door/#");

            phone.publish("state/phone", bytes("first"));
            assertThat(List.of(guest.next(), tablet.next())).containsOnly("state/phone=first");

            home.setLevel("guest", AccessLevel.BLOCKED);
            assertThat(home.rejections.next()).as("the new will's connection").isEqualTo("door/# MISSED");
            phone.publish("state/phone", bytes("here"));
            assertThat(tablet.next()).isEqualTo("state/phone=here");
            proxy.cut();

            assertThat(tablet.next()).isEqualTo("state/phone=away retained");
        }
    }

    @Test
    void twoProgramsWithOneSessionAreTold() {
        Credentials phone = home.enrol("phone");
        MqttOptions kept = home.options.withPersistentSession("main");
        subscribe(home.connect(home.url(), phone, kept), "kitchen/#");

        subscribe(home.connect(home.url(), phone, kept), "kitchen/#");

        assertThat(home.rejections.next()).isEqualTo("kitchen/# TAKEN_OVER");
    }

    @Test
    void theBrokerSeesTheChosenIdsAndKeepAlive() {
        MqttOptions named = home.options
                .withClientId("thing7")
                .withKeepAlive(Duration.ofSeconds(120))
                .withWill("state/phone", bytes("away"));

        subscribe(home.connect(home.url(), home.enrol("phone"), named.withPersistentSession("main")), "kitchen/#");

        eventually()
                .untilAsserted(() -> assertThat(home.brokerLog())
                        .containsPattern("as thing7 \\(p\\d, c1, k120")
                        .containsPattern("as thing7-[0-9a-f]{8} \\(p\\d, c1, k120")
                        .doesNotContainPattern("as prisec-link\\w+ \\(p\\d, c1, k120")
                        .containsPattern("as thing7-main \\(p\\d, c0, k120"));
        assertThatThrownBy(() -> home.connect(tied, home.enrol("lamp"), one.withPersistentSession("main")))
                .hasMessageContaining("a connection of its own");
    }
}
