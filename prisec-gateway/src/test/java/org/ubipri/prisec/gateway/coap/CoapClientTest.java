package org.ubipri.prisec.gateway.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.coap.PrisecCoap;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.CoapHome;
import org.ubipri.prisec.gateway.testing.LossyProxy;
import org.ubipri.prisec.gateway.testing.OnCoapHome;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The Java client against the server. */
class CoapClientTest extends OnCoapHome {
    @ParameterizedTest
    @ValueSource(ints = {64, 1024})
    void bodiesAroundABlockAreSealedAndOpenedOnce(int blockSize) throws Exception {
        PrisecClient writer = home.client(home.port(), blockSize);
        BlockingQueue<Message> messages = CoapHome.subscribe(home.client(home.port(), blockSize), "home/size");
        BlockingQueue<Integer> envelopes = new LinkedBlockingQueue<>();
        home.closeLater(
                home.broker.subscribe(TopicFilter.parse("home/size"), (topic, bytes) -> envelopes.add(bytes.length)));
        writer.publish("home/size", new byte[0]);
        assertThat(CoapHome.next(messages).payload()).isEmpty();
        int overhead = CoapHome.next(envelopes);

        // The size is that of the payload, of the POST's body, and of the notification's.
        for (int less : List.of(0, overhead, overhead + "\thome/size".length())) {
            for (int size : List.of(1023, 1024, 1025, 5000)) {
                writer.publish("home/size", noise(size - less));
                assertThat(CoapHome.next(messages).payload()).isEqualTo(noise(size - less));
                assertThat(CoapHome.next(envelopes)).isEqualTo(size - less + overhead);
            }
        }
        assertThat(home.rejections).isEmpty();
    }

    @Test
    void theLargestPayloadCrossesBothWaysWhileKeysAreStillHandedOut() throws Exception {
        PrisecClient client = home.client();
        BlockingQueue<Message> messages = CoapHome.subscribe(client, "home/largest");

        Delivery delivery = client.publishAsync("home/largest", noise(16 << 20));
        assertThat(client.subscribe("home/meanwhile", message -> {}).refusal()).isEmpty();
        delivery.await();

        assertThat(CoapHome.next(messages).payload()).isEqualTo(noise(16 << 20));
    }

    @ParameterizedTest
    @ValueSource(strings = {"home/küche/temp", "a//b", "/a", "a/", "a/b c", "a/%2F?x=1&y", "a/...", "a/😀"})
    void bindsTheSameTopicAsMqtt(String topic) throws Exception {
        home.closeLater(Brokers.serveLink(home.broker, home.keys));
        PrisecClient coap = home.client();
        PrisecClient mqtt = home.closeLater(PrisecMqtt.connect("mqtt://127.0.0.1:" + home.broker.port(), guest()));
        List<BlockingQueue<Message>> readers =
                List.of(CoapHome.subscribe(coap, topic), CoapHome.subscribe(mqtt, topic));

        for (PrisecClient writer : List.of(coap, mqtt)) {
            writer.publish(topic, text(writer));
            for (BlockingQueue<Message> reader : readers) {
                Message message = CoapHome.next(reader);
                assertThat(message.topic()).isEqualTo(topic);
                assertThat(message.payload()).isEqualTo(text(writer));
            }
        }
    }

    @Test
    void refusesTopicsThatNoPathStandsFor() {
        PrisecClient client = home.client();

        client.publish("a/" + "x".repeat(255), text(1));
        for (String topic : List.of("a/" + "ü".repeat(128), "a/./b", "a/..")) {
            assertThatThrownBy(() -> client.publish(topic, text(1)))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("which CoAP cannot carry");
        }
    }

    @Test
    void subscriptionsSideBySideEachKeepTheOrderOfABurst() throws Exception {
        PrisecClient reader = home.client();
        List<BlockingQueue<Message>> queues =
                List.of(CoapHome.subscribe(reader, "home/burst/0"), CoapHome.subscribe(reader, "home/burst/1"));
        PrisecClient writer = home.client();

        for (int i = 0; i < 400; i++) {
            writer.publishAsync("home/burst/" + i % 2, noise(burstSize(i)));
        }

        for (int i = 0; i < 400; i++) {
            assertThat(CoapHome.next(queues.get(i % 2)).payload()).isEqualTo(noise(burstSize(i)));
        }
        assertThat(home.rejections).isEmpty();
    }

    @Test
    void aBlockedHandlerLosesNothingAndLeavesTheLinkOpen() throws Exception {
        int fitInClient = 4096 + 256;
        int count = fitInClient + 100;
        Semaphore gate = new Semaphore(0);
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        PrisecClient reader = home.client();
        reader.subscribe("home/slow", message -> {
            gate.acquireUninterruptibly();
            messages.add(message);
        });
        home.closeLater(() -> gate.release(count));
        PrisecClient writer = home.client();
        for (int i = 0; i < count; i++) {
            writer.publish("home/slow", text(i));
        }

        eventually().until(() -> home.counted("mqtt_to_coap", "delivered") >= fitInClient);
        reader.publish("home/other", text("needs a key"));
        assertThat(home.counted("mqtt_to_coap", "delivered")).isLessThan(count);
        gate.release(count);

        for (int i = 0; i < count; i++) {
            assertThat(CoapHome.next(messages).payload()).isEqualTo(text(i));
        }
    }

    @Test
    void lostAndDoubledDatagramsCostNoMessage() throws Exception {
        CoapLimits usual = CoapLimits.standard();
        home.serve(new CoapLimits(
                usual.uploadBytes(),
                usual.queuedBytes(),
                100,
                10,
                Duration.ofMillis(200),
                usual.stall(),
                usual.idle(),
                usual.away()));
        LossyProxy proxy = home.closeLater(new LossyProxy(home.port(), 2, new LossyProxy.Weather(4, 20, 0, 0, 0)));
        PrisecClient client = home.client(proxy.port(), 1024);
        BlockingQueue<Message> messages = CoapHome.subscribe(client, "home/lossy");

        for (int i = 0; i < 16; i++) {
            client.publishAsync("home/lossy", noise(burstSize(i)));
        }

        for (int i = 0; i < 16; i++) {
            assertThat(CoapHome.next(messages).payload()).isEqualTo(noise(burstSize(i)));
        }
        assertThat(proxy.lost).hasPositiveValue();
    }

    @Test
    void aMessageIsNotSealedAgainIfAnEarlierCopyMayHaveGotThrough() throws Exception {
        LossyProxy proxy = home.closeLater(new LossyProxy(home.port(), 1, LossyProxy.Weather.FAIR));
        PrisecClient client = home.client(proxy.port(), 1024);
        BlockingQueue<byte[]> envelopes = new LinkedBlockingQueue<>();
        home.closeLater(
                home.broker.subscribe(TopicFilter.parse("home/silence"), (topic, bytes) -> envelopes.add(bytes)));
        client.publish("home/silence", text("one"));
        long key = Envelope.parse(CoapHome.next(envelopes)).keyId();
        home.keys.administer("test", site -> site.retireKey(key));

        proxy.turn(new LossyProxy.Weather(100, 0, 0, 0, 0));
        Delivery unanswered = client.publishAsync("home/silence", text("two"));
        eventually().until(() -> proxy.lostOnTheWayUp.get() >= 1);
        proxy.turn(LossyProxy.Weather.FAIR);

        assertThatThrownBy(unanswered::await).hasFieldOrPropertyWithValue("reason", Reason.OUTCOME_UNKNOWN);
    }

    @Test
    void carriesOnAfterTheGatewayRestarts() throws Exception {
        PrisecClient client = home.client();
        BlockingQueue<Message> messages = CoapHome.subscribe(client, "home/restart");
        client.publish("home/restart", text("before"));
        CoapHome.next(messages);

        home.serve(CoapLimits.standard());

        eventually().until(() -> home.observers() == 1);
        client.publishRetained("home/restart", text("after"));
        assertThat(CoapHome.next(messages).payload()).isEqualTo(text("after"));
    }

    @Test
    void closingEndsObservationsAndThreads() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        PrisecClient client = home.client();
        List<Thread> started = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread) && thread.getName().matches("prisec-coap.*|UDP-.*"))
                .toList();
        Subscription first = client.subscribe("home/1", message -> {});
        client.subscribe("home/2", message -> {});

        first.close();
        eventually().until(() -> home.observers() == 1);
        client.close();

        eventually().until(() -> home.observers() == 0);
        assertThat(started).isNotEmpty().allMatch(Thread::isDaemon);
        eventually().until(() -> started.stream().noneMatch(Thread::isAlive));
        assertThat(Path.of("Californium3.properties")).doesNotExist();
    }

    @Test
    void replacedCredentialsAreNamedAsTheCause() {
        DeviceSecrets old = home.enrol(AccessLevel.GUEST);
        home.keys.administer("test", site -> site.credentials().issue(old.device()));
        PrisecClient client = home.closeLater(
                PrisecCoap.connect(" COAP://127.0.0.1:" + home.port() + "/", CoapHome.credentialsOf(old)));

        assertThatThrownBy(() -> client.publish("home/x", text(1)))
                .hasFieldOrPropertyWithValue("reason", Reason.LOGIN_REFUSED);
        assertThatThrownBy(() -> client.subscribe("home/x", message -> {}))
                .hasFieldOrPropertyWithValue("reason", Reason.LOGIN_REFUSED);
    }

    private static Credentials guest() {
        return CoapHome.credentialsOf(home.enrol(AccessLevel.GUEST));
    }

    /** Every size differs, and two in five are block-wise. */
    private static int burstSize(int index) {
        return index + (index % 5 < 2 ? 3000 : 1);
    }
}
