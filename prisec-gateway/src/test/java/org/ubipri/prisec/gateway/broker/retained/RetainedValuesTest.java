package org.ubipri.prisec.gateway.broker.retained;

import static io.netty.handler.codec.mqtt.MqttQoS.AT_LEAST_ONCE;
import static io.netty.handler.codec.mqtt.MqttQoS.AT_MOST_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.broker.embedded.ArtemisInternals.queuesOf;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.BinaryProperty;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttProperties.StringProperty;
import io.netty.handler.codec.mqtt.MqttProperties.UserProperty;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption.RetainedHandlingPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.core.server.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.broker.embedded.EmbeddedBroker;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.ScriptedService;
import org.ubipri.prisec.gateway.testing.StockMqttClient;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Version;
import org.ubipri.prisec.gateway.testing.StockMqttClient.Visit;

/** What MQTT promises of retained values and of routing, both of which the embedded broker does in Artemis's stead. */
class RetainedValuesTest {
    private static final int MANY = 1000;
    private static final IntegerProperty FEW_AT_ONCE = new IntegerProperty(MqttProperties.RECEIVE_MAXIMUM, 5);

    private final ScriptedService service = new ScriptedService();
    private final CloseStack opened = new CloseStack();

    @TempDir
    private Path directory;

    private EmbeddedBroker broker;

    @BeforeEach
    void start() {
        service.allow("phone", "home/#", "home/#");
        broker = opened.push(Brokers.startEmbedded(directory, loopback(0), service));
    }

    @AfterEach
    void stop() throws Exception {
        opened.closeAll();
    }

    @Test
    void aSubscriptionGetsTheValuesOfOneMomentAndThenEachLaterMessage() throws IOException {
        List<String> values = retainMany();
        CodecClient phone = connect("", FEW_AT_ONCE);
        phone.subscribe("#");
        publish("home/0900", "changed", true);
        publish("home/0901", "", true);
        publish("home/0902", "passing", false);
        publish("home/end", "1", false);

        values.removeIf(value -> value.matches("home/090[01].*"));
        values.addAll(List.of("home/0900=changed", "home/0901=", "home/0902=passing"));
        assertThat(phone.until("home/end=1")).isEqualTo(values);
    }

    @Test
    void aSessionThatWasHalfWayThroughThemGetsTheRestAfterARestart() throws Exception {
        List<String> values = retainMany();
        CodecClient phone = connect("main", FEW_AT_ONCE);
        phone.subscribe("home/#");
        List<String> received = phone.until("home/0300=300 retained");
        opened.closeAll();
        start();
        publish("home/end", "1", false);

        received.add("home/0300=300 retained");
        received.addAll(connect("main").until("home/end=1"));
        assertThat(received.stream().distinct().sorted()).isEqualTo(values);
    }

    @Test
    void subscribingAgainSendsThemBehindTheBacklog() throws IOException {
        CodecClient phone = connect("main", new IntegerProperty(MqttProperties.RECEIVE_MAXIMUM, 1));
        phone.subscribe("home/#");
        List.of("1", "2", "3").forEach(value -> publish("home/door", value, true));
        phone.subscribe("home/#");

        assertThat(phone.until("home/door=3 retained")).containsExactly("home/door=1", "home/door=2", "home/door=3");
    }

    /** Artemis keeps a place in the client's window for each, though no acknowledgement will free it. */
    @Test
    void aSubscriptionAtQosZeroGetsMoreThanAWindowOfMessages() throws IOException {
        retainMany();
        CodecClient phone = connect("");
        phone.subscribe("home/#", MqttSubscriptionOption.onlyFromQos(AT_MOST_ONCE));
        assertThat(phone.until("home/0999=999 retained")).hasSize(MANY - 1);
        retainMany();

        assertThat(phone.until("home/0999=999")).hasSize(MANY - 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aValueOfAnyQosOutlivesARestart(int qos) throws Exception {
        StockMqttClient phone = opened.push(Version.V3_1_1.connect(broker.port(), Visit.of("phone")));
        phone.subscribe("home/#", 2);
        phone.publish("home/door", bytes("open"), qos, true);
        assertThat(phone.received.next()).isEqualTo("home/door=open");
        opened.closeAll();
        start();

        CodecClient later = connect("");
        later.subscribe("home/#");
        MqttPublishMessage value = later.nextPacket();
        assertThat(value.fixedHeader().isRetain()).isTrue();
        assertThat(value.fixedHeader().qosLevel().value()).isEqualTo(Math.min(qos, 1));
    }

    @Test
    void aMessageKeepsItsPropertiesAndGetsItsSubscriptionsId() throws IOException {
        List<MqttProperties.MqttProperty<?>> sent = List.of(
                new StringProperty(MqttProperties.CONTENT_TYPE, "text/plain"),
                new BinaryProperty(MqttProperties.CORRELATION_DATA, new byte[] {7}),
                new UserProperty("prisec", "1 true home/forged"),
                new UserProperty("a.b", "ü"));
        CodecClient phone = connect("");
        phone.subscribe("home/+", MqttSubscriptionOption.onlyFromQos(AT_LEAST_ONCE), subscriptionId(1));
        phone.publish("home/door", "open", true, sent.toArray(MqttProperties.MqttProperty[]::new));
        phone.subscribe("home/door", MqttSubscriptionOption.onlyFromQos(AT_LEAST_ONCE), subscriptionId(2));

        for (int id = 1; id <= 2; id++) {
            MqttPublishMessage message = phone.nextPacket();
            MqttProperties properties = message.variableHeader().properties();
            assertThat(message.variableHeader().topicName()).isEqualTo("home/door");
            assertThat(properties.getProperty(MqttProperties.CONTENT_TYPE).value())
                    .isEqualTo("text/plain");
            assertThat(properties.getProperty(MqttProperties.CORRELATION_DATA).value())
                    .isEqualTo(new byte[] {7});
            assertThat((Object) properties.getProperties(MqttProperties.USER_PROPERTY))
                    .isEqualTo(sent.subList(2, 4));
            assertThat((Object) properties.getProperties(MqttProperties.SUBSCRIPTION_IDENTIFIER))
                    .isEqualTo(List.of(subscriptionId(id)));
        }
    }

    @Test
    void aValueEndsWithItsExpiry() throws IOException {
        CodecClient phone = connect("");
        phone.publish("home/brief", "1", true, new IntegerProperty(MqttProperties.PUBLICATION_EXPIRY_INTERVAL, 1));
        phone.publish("home/long", "1", true, new IntegerProperty(MqttProperties.PUBLICATION_EXPIRY_INTERVAL, 3600));
        eventually().until(() -> broker.retainedHead("home/brief").length == 0);
        phone.subscribe("home/#");

        assertThat(phone.next()).isEqualTo("home/long=1 retained");
    }

    @Test
    void aSubscriptionMayDoWithoutThemAndASharedOneGetsNone() throws IOException {
        publish("home/door", "open", true);
        CodecClient phone = connect("");
        phone.subscribe("home/#", handling(RetainedHandlingPolicy.SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS));
        assertThat(phone.next()).isEqualTo("home/door=open retained");
        phone.subscribe("home/#", handling(RetainedHandlingPolicy.SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS));
        phone.subscribe("home/+", handling(RetainedHandlingPolicy.DONT_SEND_AT_SUBSCRIBE));
        phone.subscribe("$share/group/home/#");
        phone.subscribe("$SYS/#");
        publish("home/end", "1", false);

        assertThat(List.of(phone.next(), phone.next(), phone.next())).containsOnly("home/end=1");
    }

    @Test
    void whatAClientRefusesDoesNotStayInItsQueue() throws IOException {
        CodecClient phone = connect("main", new IntegerProperty(MqttProperties.MAXIMUM_PACKET_SIZE, 200));
        publish("home/large", "x".repeat(200), true);
        publish("home/small", "1", true);
        phone.subscribe(
                "home/#",
                new MqttSubscriptionOption(AT_LEAST_ONCE, true, false, RetainedHandlingPolicy.SEND_AT_SUBSCRIBE));
        phone.publish("home/own", "1", false);
        publish("home/" + "x".repeat(200), "1", false);
        publish("home/end", "1", false);

        assertThat(phone.until("home/end=1")).containsExactly("home/small=1 retained");
        eventually().until(() -> queuesOf(broker, "phone").get(0).getMessageCount() == 0);
    }

    @Test
    void onlyASessionThatOutlivesItsConnectionIsWrittenToDisk() throws IOException {
        connect("").subscribe("home/a");
        assertThat(queuesOf(broker, "phone")).extracting(Queue::isDurable).containsExactly(false);
        connect("main").subscribe("home/a");
        assertThat(queuesOf(broker, "phone")).extracting(Queue::isDurable).containsOnly(false, true);
    }

    private static IntegerProperty subscriptionId(int id) {
        return new IntegerProperty(MqttProperties.SUBSCRIPTION_IDENTIFIER, id);
    }

    private static MqttSubscriptionOption handling(RetainedHandlingPolicy policy) {
        return new MqttSubscriptionOption(AT_LEAST_ONCE, false, false, policy);
    }

    private CodecClient connect(String session, MqttProperties.MqttProperty<?>... properties) throws IOException {
        return opened.push(new CodecClient(broker.port(), "phone", session, properties));
    }

    private void publish(String topic, String payload, boolean retained) {
        broker.publish(topic, bytes(payload), retained).join();
    }

    /** Returns them as a new subscriber gets them. */
    private List<String> retainMany() {
        IntStream.range(0, MANY)
                .mapToObj(i -> broker.publish("home/%04d".formatted(i), bytes("" + i), true))
                .toList()
                .forEach(CompletableFuture::join);
        return new ArrayList<>(IntStream.range(0, MANY)
                .mapToObj(i -> "home/%04d=%d retained".formatted(i, i))
                .toList());
    }
}
