package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.subscribe;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;

/** examples/mosquitto.acl on a real Mosquitto, with examples/site.yaml. */
class MosquittoAclTest {
    private static final Path EXAMPLES = Path.of("../examples").toAbsolutePath();

    @AutoClose
    static Mosquitto broker;

    @AutoClose
    static TestGateway gateway;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        broker = Mosquitto.start(
                // With no limit, Mosquitto 2.0.11 hangs up after each refusal.
                "max_queued_messages 1000",
                "acl_file " + EXAMPLES.resolve("mosquitto.acl"),
                Mosquitto.logins(
                        directory.resolve("passwords"),
                        Map.of("_gateway", "_gateway", "phone", "phone", "lock", "lock")));
        gateway = TestGateway.start(Map.of(
                "prisec.broker", broker.url(), "prisec.broker-user", "_gateway", "prisec.broker-password", "_gateway"));
        gateway.call("POST", "site", Files.readString(EXAMPLES.resolve("site.yaml")), gateway.adminToken())
                .expectSuccess();
    }

    @Test
    void theSiteWorksAndARefusalIsNamed() {
        Credentials ofLock = issue("lock");
        try (PrisecClient phone = connect(issue("phone"));
                PrisecClient lock = connect(ofLock);
                PrisecClient overCoap = PrisecCoap.connect(gateway.coapUrl(), ofLock)) {
            Mailbox readings = subscribe(phone, "home/+/temperature");
            Mailbox commands = subscribe(lock, "home/lock/commands");
            lock.publish("home/lock/temperature", bytes("19"));
            overCoap.publish("home/lock/temperature", bytes("20"));
            phone.publish("home/lock/commands", bytes("open"));

            assertThat(readings.next(2)).containsExactly("home/lock/temperature=19", "home/lock/temperature=20");
            assertThat(commands.next()).isEqualTo("home/lock/commands=open");
            assertThatThrownBy(() -> phone.publish("lock/state", bytes("?")))
                    .hasFieldOrPropertyWithValue("reason", Reason.DENIED)
                    .hasMessageContaining("the broker's ACL");
        }
    }

    @Test
    void aDeviceReachesOnlyItsOwnTopics() throws Exception {
        try (StockMqttClient lock = visit("lock");
                StockMqttClient server = visit("_gateway");
                StockMqttClient phone = visit("phone")) {
            for (String topic :
                    List.of("prisec/phone/up", "prisec/lock/down", "home/phone/temperature", "home/lock/commands")) {
                assertThat(lock.publish(topic, "forged")).as(topic).isFalse();
            }
            lock.subscribe("#", 1);
            assertThat(phone.publish("prisec/phone/up", "hidden")).isTrue();
            assertThat(server.publish("prisec/phone/down", "hidden")).isTrue();
            assertThat(server.publish("home/phone/commands", "hidden")).isTrue();
            assertThat(server.publish("home/lock/commands", "seen")).isTrue();

            assertThat(lock.received.next()).isEqualTo("home/lock/commands=seen");
        }
    }

    private static Credentials issue(String device) {
        return Credentials.parse(
                gateway.post("devices/" + device + "/credentials", null).body());
    }

    private static PrisecClient connect(Credentials device) {
        return PrisecMqtt.connect(
                broker.url(),
                device,
                MqttOptions.defaults()
                        .withMqtt5()
                        .withClient(ClientOptions.defaults().withTimeout(Duration.ofMinutes(1)))
                        .withLogin(device.device(), device.device()));
    }

    private static StockMqttClient visit(String user) throws Exception {
        return Version.V5.connect(broker.port(), new Visit(user, user, user, false, null));
    }
}
