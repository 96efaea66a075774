package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.broker.Mailbox.eventually;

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
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.memory.MemoryBudget;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.SelfSigned;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

class OutsideBrokerTest extends BrokerContract {
    @AutoClose
    private final Mosquitto mosquitto = Mosquitto.start();

    @AutoClose
    private final Broker broker = OutsideBroker.connect(mosquitto.url());

    @Override
    Broker broker() {
        return broker;
    }

    @Override
    void restart() {
        mosquitto.stop();
        eventually().until(() -> !broker.isUp());
        assertThatThrownBy(() -> publish("home/door", "lost")).hasMessageContaining("did not confirm");
        mosquitto.restart();
        eventually().until(broker::isUp);
    }

    @Test
    void tapsOutliveARestart() {
        Mailbox wide = tap("home/#");
        Mailbox narrow = tap("home/door");
        restart();
        publish("home/door", "open");

        assertThat(wide.next()).isEqualTo("home/door=open");
        assertThat(narrow.next()).isEqualTo("home/door=open");
    }

    @Test
    void aConnectionEndsWithItsLastTap() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<Broker.Tap> taps = Stream.of("home/#", "home/+", "home/door", "garden/#")
                .map(filter -> broker.tap(TopicFilter.parse(filter), new Mailbox()))
                .toList();
        List<Thread> connections = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread) && thread.getName().startsWith("prisec-mqtt-read"))
                .toList();
        assertThat(connections).hasSize(3);

        taps.subList(0, 3).forEach(Broker.Tap::close);
        eventually().until(() -> connections.stream().filter(Thread::isAlive).count() == 1);
        taps.get(3).close();

        eventually().until(() -> connections.stream().noneMatch(Thread::isAlive));
        assertThat(broker.isUp()).isTrue();
    }

    @Test
    void aTapThatIsBehindDelaysNoLinkRequest() {
        CompletableFuture<Void> behind = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        broker.tap(TopicFilter.parse("home/busy"), (topic, payload) -> {
            behind.complete(null);
            released.join();
        });
        Mailbox requests = tap(LinkTopics.EVERY_UP.toString());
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
        broker.tap(LinkTopics.EVERY_UP, (topic, payload) -> {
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
        Mailbox mailbox = tap(deepest);

        assertThatThrownBy(() -> publish(deepest + "/a", "refused")).hasMessageContaining("cannot be published on");
        assertThatThrownBy(() -> tap(deepest + "/+")).hasMessageContaining("200 slashes");
        publish(deepest, "carried");

        assertThat(mailbox.next()).isEqualTo(deepest + "=carried");
    }

    @Test
    void speaksTlsOnlyWithATrustedBrokerOfThatName(@TempDir Path directory) throws Exception {
        SelfSigned certificate = new SelfSigned(directory, "127.0.0.1");
        SSLContext usual = SSLContext.getDefault();
        try (Mosquitto secure = Mosquitto.start("certfile " + certificate.file, "keyfile " + certificate.keyFile)) {
            String url = "mqtts://127.0.0.1:" + secure.port();
            assertThatThrownBy(() -> OutsideBroker.connect(url)).hasMessageContaining("TLS failed");
            assertThatThrownBy(() -> OutsideBroker.connect(secure.url())).hasMessageContaining("mqtts://");

            SSLContext.setDefault(certificate.trusting());
            assertThatThrownBy(() -> OutsideBroker.connect("mqtts://localhost:" + secure.port()))
                    .hasMessageContaining("TLS failed");
            try (Broker trusted = OutsideBroker.connect(url)) {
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
            assertThatThrownBy(() -> OutsideBroker.connect(guarded.url())).hasMessageContaining("wants a login");
            assertThatThrownBy(() -> logIn(guarded, "barley"))
                    .isInstanceOfSatisfying(
                            PrisecException.class, e -> assertThat(e.reason()).isEqualTo(Reason.LOGIN_REFUSED))
                    .hasMessageNotContaining("barley");
        }
    }

    private static Broker logIn(Mosquitto guarded, String password) {
        return OutsideBroker.connect(BrokerAddress.parse(guarded.url()), new Login("gateway", password));
    }
}
