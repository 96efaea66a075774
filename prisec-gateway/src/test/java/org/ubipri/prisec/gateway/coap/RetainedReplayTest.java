package org.ubipri.prisec.gateway.coap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.testing.CloseStack;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.RawCoap;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.mqtt.MqttOptions;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** A stranger records a retained envelope, and POSTs it when there is a newer value. */
class RetainedReplayTest {
    @Nested
    class OnTheEmbeddedBroker extends Cases {
        @BeforeAll
        void start() {
            gateway = TestGateway.start();
            other = gateway;
        }

        @Test
        void aRestartForgetsNothing() throws Exception {
            PrisecClient writer = connect("coap");
            byte[] old = retain(writer, "old");
            byte[] newest = retain(writer, "new");
            gateway.restart();

            assertThat(post(old)).isEqualTo(UNAUTHORIZED);
            assertThat(post(newest))
                    .as("its writer may not have heard the answer")
                    .isEqualTo(CHANGED);
            assertThat(value()).isEqualTo("new");
        }
    }

    @Nested
    class OnTwoReplicas extends Cases {
        @BeforeAll
        void start(@TempDir Path directory) throws IOException {
            Mosquitto broker = Mosquitto.start();
            servers.push(broker);
            Map<String, String> shared = Map.of(
                    "prisec.broker", broker.url(),
                    "prisec.database", PostgresServer.shared().newSite(),
                    "prisec.master-key",
                            Files.writeString(directory.resolve("key"), "5a".repeat(32))
                                    .toString());
            gateway = TestGateway.start(shared);
            other = TestGateway.start(shared);
        }

        @Test
        void whatTheySealInTurnHasOneOrder() throws Exception {
            assertThat(post(seal(gateway, "one"))).isEqualTo(CHANGED);
            assertThat(post(seal(other, "two"))).isEqualTo(CHANGED);
            byte[] three = seal(other, "three");
            gateway.broker().publish(topic, three, true).join();
            assertThat(post(seal(gateway, "four"))).isEqualTo(CHANGED);

            assertThat(post(three)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("four");
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Cases {
        final CloseStack servers = new CloseStack();
        TestGateway gateway;

        /** The one that the stranger sends to. */
        TestGateway other;

        private final CloseStack clients = new CloseStack();
        private final BlockingQueue<byte[]> recorded = new LinkedBlockingQueue<>();
        private int devices;
        private String device;
        String topic;
        private Credentials credentials;

        @BeforeEach
        void aDeviceWithAChannelOfItsOwn() {
            device = "lock" + ++devices;
            topic = device + "/state";
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel(device, "home", topic, "state");
            credentials = Credentials.parse(gateway.enrol(device, "x86-64-server", "home", "BASIC"));
            recorded.clear();
            clients.push(
                    gateway.broker().subscribe(TopicFilter.parse(topic), (on, envelope) -> recorded.add(envelope)));
        }

        @AfterEach
        void closeClients() throws Exception {
            clients.closeAll();
        }

        @AfterAll
        void stop() throws Exception {
            if (other != null) {
                other.close();
                gateway.close();
            }
            servers.closeAll();
        }

        @ParameterizedTest
        @ValueSource(strings = {"mqtt", "coap"})
        void theWritersOwnNewerValueStays(String way) throws Exception {
            PrisecClient writer = connect(way);
            byte[] old = retain(writer, "old");
            retain(writer, "new");

            assertThat(post(old)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("new");
        }

        @ParameterizedTest
        @CsvSource({"mqtt, mqtt", "mqtt, coap", "coap, mqtt", "coap, coap"})
        void theLaterOfTwoProcessesValuesStaysWhicheverKeyIsOlder(String firstWay, String secondWay) throws Exception {
            PrisecClient first = connect(firstWay);
            byte[] one = retain(first, "one");
            byte[] two = retain(connect(secondWay), "two");
            assertThat(post(one)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("two");

            retain(first, "three");
            assertThat(post(two)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("three");
            assertThat(gateway.get("keys?state=retired&writer=" + device).each("id"))
                    .isEmpty();
        }

        @Test
        void whatTheGatewaySealedGoesEitherWayButNeverBack() throws Exception {
            byte[] one = seal("one");
            byte[] two = seal("two");
            byte[] three = seal("x".repeat(3 << 20));
            assertThat(post(one)).isEqualTo(CHANGED);
            gateway.broker().publish(topic, two, true).join();
            gateway.broker().publish(topic, three, true).join();

            assertThat(post(two)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).hasSize(3 << 20);
            assertThat(post(seal("four"))).isEqualTo(CHANGED);
            assertThat(value()).isEqualTo("four");
        }

        @ParameterizedTest
        @ValueSource(strings = {"mqtt", "coap"})
        void aDevicesLaterValueStaysThoughItsKeyIsOlder(String way) throws Exception {
            PrisecClient writer = connect(way);
            retain(writer, "first");
            byte[] old = seal("old");
            gateway.broker().publish(topic, old, true).join();
            writer.publishRetained(topic, "new".getBytes(UTF_8));

            assertThat(post(old)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("new");
        }

        @Test
        void whatIsSealedAfterAValueReplacesItThoughItsKeyIsOlder() throws Exception {
            byte[] old = seal("old");
            retain(connect("mqtt"), "new");
            byte[] newest = seal("newest");

            assertThat(post(old)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("new");
            assertThat(post(newest)).isEqualTo(CHANGED);
            assertThat(value()).isEqualTo("newest");
        }

        @Test
        void aWillThatTheGatewaySealedCannotBeUndone() throws Exception {
            byte[] will = seal("gone");
            byte[] here = seal("here");
            gateway.broker().publish(topic, here, true).join();
            gateway.broker().publish(topic, will, true).join();

            assertThat(post(here)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("gone");
        }

        @Test
        void aClearedTopicStaysClear() throws Exception {
            byte[] one = seal("one");
            gateway.broker().publish(topic, one, true).join();
            byte[] two = seal("two");
            gateway.broker().publish(topic, two, true).join();
            gateway.broker().publish(topic, new byte[0], true).join();

            assertThat(post(one)).isEqualTo(UNAUTHORIZED);
            assertThat(post(two)).isEqualTo(UNAUTHORIZED);
        }

        @Test
        void whatIsSealedAheadGoesInOrderAcrossKeys() throws Exception {
            byte[] one = seal("one");
            seal("x".repeat(1 << 16));
            byte[] three = seal("three");

            assertThat(post(one)).isEqualTo(CHANGED);
            assertThat(post(three)).isEqualTo(CHANGED);
            assertThat(post(three)).as("its writer asks again").isEqualTo(CHANGED);
            assertThat(post(one)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("three");
        }

        @Test
        void aWillStillFiresAndCannotBeUndone() throws Exception {
            TcpProxy proxy = new TcpProxy(URI.create(gateway.mqttUrl()).getPort());
            clients.push(proxy);
            PrisecClient writer = PrisecMqtt.connect(
                    proxy.url(), credentials, MqttOptions.defaults().withWill(topic, "gone".getBytes(UTF_8)));
            clients.push(writer);
            byte[] here = retain(writer, "here");

            proxy.close();
            next(recorded);

            assertThat(post(here)).isEqualTo(UNAUTHORIZED);
            assertThat(value()).isEqualTo("gone");
        }

        PrisecClient connect(String way) {
            PrisecClient client = way.equals("mqtt")
                    ? PrisecMqtt.connect(gateway.mqttUrl(), credentials)
                    : PrisecCoap.connect(gateway.coapUrl(), credentials);
            return clients.push(client);
        }

        /** Returns the envelope, as the broker carried it. */
        byte[] retain(PrisecClient writer, String text) throws InterruptedException {
            writer.publishRetained(topic, text.getBytes(UTF_8));
            return next(recorded);
        }

        ResponseCode post(byte[] envelope) throws IOException {
            try (RawCoap stranger = new RawCoap(URI.create(other.coapUrl()).getPort())) {
                return stranger.post(envelope, "ps/" + topic).getCode();
            }
        }

        /** As a new subscriber sees it. */
        String value() throws InterruptedException {
            try (PrisecClient reader = PrisecMqtt.connect(gateway.mqttUrl(), credentials)) {
                BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
                reader.subscribe(topic, messages::add);
                return new String(next(messages).payload(), UTF_8);
            }
        }

        private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
            T next = queue.poll(60, SECONDS);
            assertThat(next).as("something arrives").isNotNull();
            return next;
        }

        byte[] seal(String text) {
            return seal(gateway, text);
        }

        byte[] seal(TestGateway at, String text) {
            String body = "{'topic': '%s', 'retained': true, 'payload': '%s'}"
                    .formatted(topic, Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
            return Base64.getDecoder()
                    .decode(at.post("devices/" + device + "/seal", body).text("envelope"));
        }
    }
}
