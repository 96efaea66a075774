package org.ubipri.prisec.gateway.broker.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;
import org.ubipri.prisec.gateway.testing.Warnings;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.text.Fields;

/** A device that is past its quota is the only one to notice, and the operator is told. */
class QuotasTest extends OnGateway {
    private static final int VALUES = 3;
    private static final int MESSAGES = 50;
    private static final int SUBSCRIPTIONS = 5;

    private final CloseStack opened = new CloseStack();
    private int tests;
    private String device;
    private String credentials;
    private String topic;
    private PrisecClient other;
    private Warnings log;

    @Override
    protected Map<String, String> properties() {
        return Map.of(
                "prisec.limits.retained-values",
                "" + VALUES,
                "prisec.limits.retained-size",
                "100KB",
                "prisec.limits.queued-messages",
                "" + MESSAGES,
                "prisec.limits.queued-size",
                "1MB",
                "prisec.limits.subscriptions",
                "" + SUBSCRIPTIONS);
    }

    @BeforeEach
    void enrolTwo() {
        openChannel("all", "home", "home/#", "state");
        device = "device-" + ++tests;
        topic = "home/" + tests + "/";
        credentials = enrol(device, "x86-64-server", "home", "GUEST");
        other = connect(enrol("other-" + tests, "x86-64-server", "home", "GUEST"));
        log = opened.push(new Warnings(QuotaAlarms.LOG_NAME));
    }

    @AfterEach
    void close() throws Exception {
        opened.closeAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.1.1", "5", "CoAP"})
    void aValueTooManyIsRefusedAndTheDeviceCanStillReplaceItsOthers(String way) {
        PrisecClient writer = opened.push(
                switch (way) {
                    case "CoAP" -> PrisecCoap.connect(gateway.coapUrl(), Credentials.parse(credentials));
                    case "5" -> mqtt(MqttOptions.defaults().withMqtt5());
                    default -> mqtt(MqttOptions.defaults());
                });
        double counted = overQuota("retained");
        IntStream.range(0, VALUES).forEach(i -> writer.publishRetained(topic + i, bytes("1")));

        assertThatThrownBy(() -> writer.publishRetained(topic + "more", bytes("1")))
                .isInstanceOfSatisfying(
                        PrisecException.class, e -> assertThat(e.reason()).isEqualTo(Reason.BROKER_REFUSED))
                .hasMessageContaining("quota");
        writer.publishRetained(topic + 0, bytes("longer"));
        writer.publish(topic + "passing", bytes("1"));
        other.publishRetained(topic + "other", bytes("1"));

        assertThat(retainedTopics()).containsExactly(topic + 0, topic + 1, topic + 2, topic + "other");
        assertThat(overQuota("retained")).isEqualTo(counted + 1);
        assertTold("RETAINED_QUOTA", "limits.retained-values (3)");
        delete("broker/retained?filter=" + topic + 1);
        writer.publishRetained(topic + "more", bytes("1"));
    }

    @Test
    void aValueMayNotGrowPastTheSize() {
        PrisecClient writer = connect(credentials);
        writer.publishRetained(topic + 0, new byte[60_000]);
        writer.publishRetained(topic + 0, new byte[90_000]);

        assertThatThrownBy(() -> writer.publishRetained(topic + 0, new byte[110_000]))
                .hasMessageContaining("quota");
        assertThatThrownBy(() -> writer.publishRetained(topic + 1, new byte[20_000]))
                .hasMessageContaining("quota");
        assertTold("RETAINED_QUOTA", "limits.retained-size");
    }

    @ParameterizedTest
    @EnumSource
    void aStockClientIsNeverToldThatAValueWasRetainedWhenItWasNot(Version version) throws Exception {
        StockMqttClient writer = stock(version, visit());
        for (int i = 0; i < VALUES; i++) {
            assertThat(writer.publish(topic + i, bytes("1"), 1, true)).isTrue();
        }

        if (version == Version.V5) {
            assertThat(writer.publish(topic + "more", bytes("1"), 1, true)).isFalse();
        } else {
            assertThatThrownBy(() -> writer.publish(topic + "more", bytes("1"), 1, true))
                    .hasMessageContaining("Connection lost");
        }
        assertThat(retainedTopics()).hasSize(VALUES);
    }

    @Test
    void aWillThatCannotBeRetainedStillReachesItsReaders() throws Exception {
        StockMqttClient writer = stock(Version.V3_1_1, visit().withWill(topic + "status"));
        for (int i = 0; i < VALUES; i++) {
            writer.publish(topic + i, bytes("1"), 1, true);
        }
        StockMqttClient reader = stock(Version.V3_1_1, visit());
        reader.subscribe(topic + "status", 1);
        writer.leave(false);

        assertThat(reader.received.next()).isEqualTo(topic + "status=gone");
        assertThat(retainedTopics()).hasSize(VALUES);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReaderWhoseQueueOverflowedIsToldAndGoesOn(boolean mqtt5) {
        Mailbox heard = new Mailbox();
        MqttOptions named = (mqtt5 ? MqttOptions.defaults().withMqtt5() : MqttOptions.defaults())
                .withPersistentSession("main")
                .withClient(ClientOptions.defaults()
                        .withTimeout(Duration.ofMinutes(1))
                        .withRejections(rejection -> heard.add(rejection.reason() + " " + rejection.topic())));
        try (PrisecClient away = mqtt(named)) {
            away.subscribe(topic + "#", message -> {});
        }
        Mailbox unaffected = new Mailbox();
        other.subscribe(topic + "#", message -> unaffected.receive(message.topic(), message.payload()));
        double counted = overQuota("queued");
        for (int i = 0; i < MESSAGES + 20; i++) {
            other.publish(topic + i, bytes("1"));
            assertThat(unaffected.next()).isEqualTo(topic + i + "=1");
        }
        assertThat(overQuota("queued")).isEqualTo(counted + 20);
        assertTold("QUEUED_QUOTA", "limits.queued-messages (50)");
        other.close();
        gateway.restart();

        opened.push(mqtt(named)).subscribe(topic + "#", message -> heard.add(message.topic()));
        // The report does not wait for the messages' key.
        List<String> backlog = heard.next(MESSAGES + 1);
        assertThat(backlog.remove("MISSED " + topic + "#")).isTrue();
        assertThat(backlog)
                .isEqualTo(IntStream.range(0, MESSAGES).mapToObj(i -> topic + i).toList());
        connect(credentials).publish(topic + "after", bytes("1"));
        assertThat(heard.next()).isEqualTo(topic + "after");
    }

    @Test
    void aStockReaderIsToldOnItsDownTopicAndSizeCountsToo() throws Exception {
        StockMqttClient reader = stock(Version.V3_1_1, visit().inSession("main"));
        reader.subscribe(topic + "+", 1);
        reader.leave(true);
        for (int i = 0; i < 4; i++) {
            other.publish(topic + i, new byte[600_000]);
        }
        reader.reconnect();

        assertThat(reader.received.next()).startsWith(topic + 0);
        assertThat(reader.received.next()).startsWith(topic + 1);
        assertThat(reader.received.next()).isEqualTo("prisec/" + device + "/down=MISSED " + topic + "+");
    }

    @Test
    void aSharedSubscriptionIsListedWithWhatWaitsForIt() throws Exception {
        try (StockMqttClient away = stock(Version.V3_1_1, visit().inSession("main"))) {
            away.subscribe("$share/team/" + topic + "#", 1);
        }
        other.publish(topic + "a", bytes("1"));

        eventually()
                .untilAsserted(
                        () -> assertThat(get("broker/sessions?device=" + device).each("queuedMessages"))
                                .containsExactly("1"));
    }

    @Test
    void aValueThatIsClearedToMakeRoomReachesReadersEmpty() throws Exception {
        StockMqttClient reader = stock(Version.V3_1_1, visit());
        reader.subscribe(topic + "#", 1);
        reader.publish(topic + "a", bytes("1"), 1, true);
        delete("broker/retained?filter=" + topic + "a");

        assertThat(reader.received.next(2)).containsExactly(topic + "a=1", topic + "a=");
    }

    @Test
    void aFullSessionThatADeviceHasLeftDoesNotStarveItsRunningProgram() throws Exception {
        StockMqttClient abandoned = stock(Version.V3_1_1, visit().inSession("old"));
        abandoned.subscribe("#", 1);
        abandoned.leave(true);
        IntStream.range(0, MESSAGES + 1).forEach(i -> other.publish(topic + "old", bytes("1")));

        Mailbox heard = new Mailbox();
        connect(credentials).subscribe(topic + "new", message -> heard.receive(message.topic(), message.payload()));
        for (int i = 0; i < MESSAGES; i++) {
            other.publish(topic + "new", bytes("" + i));
            assertThat(heard.next()).isEqualTo(topic + "new=" + i);
        }
        delete("devices/" + device);
    }

    @Test
    void aDeviceThatLeavesANewSessionAtEachStartIsRefusedFurtherSubscriptions() throws Exception {
        for (int start = 0; start < SUBSCRIPTIONS; start++) {
            try (StockMqttClient board = stock(Version.V5, visit().inSession("random-" + start))) {
                board.subscribe(topic + "#", 1);
            }
        }
        PrisecClient client = connect(credentials);

        assertThatThrownBy(() -> client.subscribe(topic + "#", message -> {}))
                .isInstanceOf(PrisecException.class)
                .hasMessageNotContaining("hangs up");
        try (StockMqttClient refused = stock(Version.V5, visit())) {
            assertThat(refused.subscribe(topic + "#", 1)).as("granted").isFalse();
            assertThat(refused.publish(topic + "a", "it is still connected")).isTrue();
        }
        assertTold("SUBSCRIPTIONS_QUOTA", "limits.subscriptions (5)");
        exchange(client, other, topic + "a", "it can still publish");
        delete("broker/sessions?device=" + device + "&clientId=random-0");
        delete("broker/sessions?device=" + device + "&clientId=random-1");
        exchange(other, client, topic + "b", "there is room again");
    }

    private void assertTold(String code, String limit) {
        assertThat(log.lines()).singleElement().asString().contains(device, limit);
        eventually()
                .untilAsserted(() -> assertThat(
                                get("events?code=" + code + "&device=" + device).each("detail"))
                        .singleElement()
                        .asString()
                        .contains(limit));
    }

    private double overQuota(String quota) {
        return metrics("prisec_broker_over_quota_total{quota=\"" + quota).sum();
    }

    private List<String> retainedTopics() {
        return get("broker/retained?filter=" + topic + "%23").each("topic");
    }

    private PrisecClient mqtt(MqttOptions options) {
        return PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(credentials), options);
    }

    private Visit visit() {
        return Visit.of(device).as(device, Fields.parse(credentials).text("mqttPassword"));
    }

    private StockMqttClient stock(Version version, Visit visit) throws Exception {
        return opened.push(version.connect(URI.create(gateway.mqttUrl()).getPort(), visit));
    }
}
