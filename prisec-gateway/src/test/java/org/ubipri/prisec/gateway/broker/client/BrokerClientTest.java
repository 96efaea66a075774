package org.ubipri.prisec.gateway.broker.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.broker.BrokerContract;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.SelfSigned;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

class BrokerClientTest extends BrokerContract {
    @AutoClose
    private final Mosquitto mosquitto = Mosquitto.start();

    @AutoClose
    private final Broker broker = Brokers.connect(mosquitto.url());

    @Override
    protected Broker broker() {
        return broker;
    }

    @Override
    protected void restart() {
        mosquitto.stop();
        eventually().until(() -> !broker.isUp());
        assertThatThrownBy(() -> publish("home/door", "lost")).hasMessageContaining("did not confirm");
        mosquitto.restart();
        eventually().until(broker::isUp);
    }

    @Test
    void tapsOutliveARestart() {
        Mailbox wide = subscribe("home/#");
        Mailbox narrow = subscribe("home/door");
        restart();
        publish("home/door", "open");

        assertThat(wide.next()).isEqualTo("home/door=open");
        assertThat(narrow.next()).isEqualTo("home/door=open");
    }

    @Test
    void aConnectionEndsWithItsLastSubscription() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<Broker.Subscription> mailboxes = Stream.of("home/#", "home/+", "home/door", "garden/#")
                .map(filter -> broker.subscribe(TopicFilter.parse(filter), new Mailbox()))
                .toList();
        List<Thread> connections = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread) && thread.getName().startsWith("prisec-mqtt-read"))
                .toList();
        assertThat(connections).hasSize(3);

        mailboxes.subList(0, 3).forEach(Broker.Subscription::close);
        eventually().until(() -> connections.stream().filter(Thread::isAlive).count() == 1);
        mailboxes.get(3).close();

        eventually().until(() -> connections.stream().noneMatch(Thread::isAlive));
        assertThat(broker.isUp()).isTrue();
    }

    @Test
    void aSubscriptionThatIsBehindDelaysNoLinkRequest() {
        CompletableFuture<Void> behind = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        broker.subscribe(TopicFilter.parse("home/busy"), (topic, payload) -> {
            behind.complete(null);
            released.join();
        });
        Mailbox requests = subscribe(LinkTopics.EVERY_UP.toString());
        publish("home/busy", "first");
        behind.join();

        try {
            publish(LinkTopics.up("lock"), "key");

            assertThat(requests.next()).isEqualTo("prisec/lock/up=key");
        } finally {
            released.complete(null);
        }
    }

    @Test
    void aLargePacketOnALinkTopicDelaysNoRequestWhileTheMemoryIsTaken() throws Exception {
        Mailbox requests = new Mailbox();
        broker.subscribe(LinkTopics.EVERY_UP, (topic, payload) -> {
            if (payload.length > 0 && payload.length <= RequestHeader.MAX_FRAME_BYTES) {
                requests.receive(topic, payload);
            }
        });
        Allowance outgoing = MemoryBudget.OF_THIS_PROCESS.outgoing();
        Allowance.Claim all = outgoing.take(outgoing.size());
        try {
            for (int bytes : List.of(MemoryBudget.LARGE_BYTES, 3 << 20)) {
                broker.publish(LinkTopics.up("noisy"), new byte[bytes], false).join();
            }
            publish(LinkTopics.up("lock"), "key");

            assertThat(requests.next()).isEqualTo("prisec/lock/up=key");
        } finally {
            all.close();
        }
    }

    @Test
    void aTopicTooDeepForMosquittoCostsNoConnection() {
        String deepest = "a/".repeat(200) + "a";
        Mailbox mailbox = subscribe(deepest);

        assertThatThrownBy(() -> publish(deepest + "/a", "refused")).hasMessageContaining("cannot be published on");
        assertThatThrownBy(() -> subscribe(deepest + "/+")).hasMessageContaining("200 slashes");
        publish(deepest, "carried");

        assertThat(mailbox.next()).isEqualTo(deepest + "=carried");
    }

    @Test
    void speaksTlsOnlyWithATrustedBrokerOfThatName(@TempDir Path directory) throws Exception {
        SelfSigned certificate = new SelfSigned(directory, "127.0.0.1");
        SSLContext usual = SSLContext.getDefault();
        try (Mosquitto secure = Mosquitto.start("certfile " + certificate.file, "keyfile " + certificate.keyFile)) {
            String url = "mqtts://127.0.0.1:" + secure.port();
            assertThatThrownBy(() -> Brokers.connect(url)).hasMessageContaining("TLS failed");
            assertThatThrownBy(() -> Brokers.connect(secure.url())).hasMessageContaining("mqtts://");

            SSLContext.setDefault(certificate.trusting());
            assertThatThrownBy(() -> Brokers.connect("mqtts://localhost:" + secure.port()))
                    .hasMessageContaining("TLS failed");
            try (Broker trusted = Brokers.connect(url)) {
                assertThat(trusted.publish("home/door", new byte[1], false)).succeedsWithin(Duration.ofMinutes(1));
            }
        } finally {
            SSLContext.setDefault(usual);
        }
    }

    @Test
    void usesTheBrokersLoginAndNeverPrintsIt(@TempDir Path directory) throws Exception {
        String logins = Mosquitto.logins(directory.resolve("passwords"), Map.of("gateway", "sesame"));
        try (Mosquitto guarded = Mosquitto.start(logins);
                Broker admitted = logIn(guarded, "sesame")) {
            assertThat(admitted.isUp()).isTrue();
            assertThatThrownBy(() -> Brokers.connect(guarded.url())).hasMessageContaining("wants a login");
            assertThatThrownBy(() -> logIn(guarded, "barley"))
                    .isInstanceOfSatisfying(
                            PrisecException.class, e -> assertThat(e.reason()).isEqualTo(Reason.LOGIN_REFUSED))
                    .hasMessageNotContaining("barley");
        }
    }

    private static Broker logIn(Mosquitto guarded, String password) {
        return BrokerClient.connect(BrokerAddress.parse(guarded.url()), new Login("gateway", password));
    }
}
