package org.ubipri.prisec.gateway.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Brokers.loopback;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.ScriptedService;
import org.ubipri.prisec.keys.spi.link.LinkService.Answer;
import org.ubipri.prisec.keys.spi.serving.MqttLinkServer;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.topics.TopicFilter;

class MqttLinkTest {
    private final ScriptedService service = new ScriptedService();
    private final Mailbox down = new Mailbox();
    private Broker broker;
    private MqttLink link;

    @BeforeEach
    void start(@TempDir Path directory) {
        broker = Brokers.startEmbedded(directory, loopback(0), service);
        link = Brokers.serveLink(broker, service);
        broker.subscribe(TopicFilter.parse("prisec/+/down"), down);
    }

    @AfterEach
    void stop() {
        link.close();
        broker.close();
    }

    @Test
    void sendsAHintBeforeTheReplyAndBothToTheDeviceThatTheServiceNames() {
        service.answers = request -> {
            service.watchers.forEach(watcher -> watcher.hint("lock", bytes("hint")));
            return Optional.of(new Answer("phone", new RequestHeader(1, 1, 0), () -> bytes("reply")));
        };
        request("someone-else", "request");

        assertThat(down.next(2)).containsExactly("prisec/lock/down=hint", "prisec/phone/down=reply");
    }

    @Test
    void outlivesAFailingStore() {
        service.answers = request -> {
            if (new String(request, UTF_8).equals("first")) {
                throw new IllegalStateException("thrown by the test");
            }
            return Optional.of(new Answer("phone", new RequestHeader(1, 1, 0), () -> request));
        };
        request("phone", "first");
        request("phone", "second");

        assertThat(down.next()).isEqualTo("prisec/phone/down=second");
    }

    @Test
    void answersManyAtOnceAndDropsOneDevicesFlood() {
        CompletableFuture<Void> commit = new CompletableFuture<>();
        AtomicInteger asked = new AtomicInteger();
        service.answers = request -> {
            asked.incrementAndGet();
            commit.join();
            return Optional.of(new Answer("phone", new RequestHeader(1, 1, 0), () -> request));
        };
        // It shares the link's subscription, so it has each request just after the link has.
        Mailbox up = new Mailbox();
        broker.subscribe(TopicFilter.parse("prisec/+/up"), up);
        int flood = MqttLinkServer.MOST_PER_TOPIC + 100;
        for (int i = 0; i < flood; i++) {
            request("flooder", "junk");
        }
        request("phone", "mine");
        up.next(flood + 1);
        eventually().until(() -> asked.get() == MqttLinkServer.AT_ONCE);
        commit.complete(null);

        assertThat(down.next(MqttLinkServer.MOST_PER_TOPIC + 1)).contains("prisec/phone/down=mine");
        assertThat(asked).hasValue(MqttLinkServer.MOST_PER_TOPIC + 1);
    }

    private void request(String device, String request) {
        broker.publish("prisec/" + device + "/up", bytes(request), false);
    }
}
