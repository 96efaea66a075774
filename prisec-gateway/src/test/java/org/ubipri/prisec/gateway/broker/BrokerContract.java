package org.ubipri.prisec.gateway.broker;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What every {@link Broker} promises. */
public abstract class BrokerContract {
    protected abstract Broker broker();

    /** Restarts the broker with what it has stored, and returns once {@link #broker} is up. */
    protected abstract void restart();

    protected Mailbox subscribe(String filter) {
        Mailbox mailbox = new Mailbox();
        broker().subscribe(TopicFilter.parse(filter), mailbox);
        return mailbox;
    }

    protected void publish(String topic, String payload) {
        broker().publish(topic, bytes(payload), false).join();
    }

    protected void retain(String topic, String payload) {
        broker().publish(topic, bytes(payload), true).join();
    }

    @Test
    void aDurableSubscriptionsSessionOutlivesARestartAndEndsWithItsLastSubscription() {
        TopicFilter filter = TopicFilter.parse("home/#");
        Mailbox mailbox = new Mailbox();
        Broker.Receiver receiver = Mailbox.into(mailbox);
        String session;
        try (Broker.DurableSubscriptions first = broker().durableSubscriptions()) {
            session = first.subscribe(filter, receiver).session();
        }
        publish("home/door", "kept");
        restart();

        try (Broker.DurableSubscriptions second = broker().durableSubscriptions();
                Broker.Subscription subscriber = second.resume(session, filter, receiver)) {
            second.connect();
            assertThat(mailbox.next()).isEqualTo("home/door=kept");
        }

        try (Broker.DurableSubscriptions third = broker().durableSubscriptions()) {
            third.resume(session, filter, receiver);
            third.connect();
            assertThat(mailbox.next()).isEqualTo(Mailbox.GAP);
        }
    }

    @Test
    void keepsTheOrderOfOneThreadsMessagesAcrossTopics() {
        Mailbox subscriber = subscribe("home/#");
        List<String> sent = IntStream.range(0, 3000)
                .mapToObj(i -> {
                    broker().publish("home/" + i % 7, bytes("" + i), i % 100 == 0);
                    return "home/" + i % 7 + "=" + i;
                })
                .toList();

        assertThat(subscriber.next(sent.size())).isEqualTo(sent);
    }

    @Test
    void givesOverlappingSubscriptionsEachMessageOnceAndRetainedOnesOnlyToTheNewSubscription() {
        retain("home/door", "shut");
        List<Mailbox> mailboxes = List.of(
                subscribe("home/#"), subscribe("home/+"), subscribe("+/door"), subscribe("home/#"), subscribe("#"));
        publish("home/door", "one");
        publish("home/door", "two");

        for (Mailbox subscriber : mailboxes) {
            assertThat(subscriber.next(3)).containsExactly("home/door=shut", "home/door=one", "home/door=two");
        }
    }

    @Test
    void closingATapLeavesItsTwin() {
        Mailbox closed = new Mailbox();
        Broker.Subscription first = broker().subscribe(TopicFilter.parse("home/#"), closed);
        Mailbox twin = subscribe("home/#");
        first.close();
        publish("home/door", "open");

        assertThat(twin.next()).isEqualTo("home/door=open");
        assertThat(closed.isEmpty()).isTrue();
    }

    @Test
    void outlivesAReceiverThatThrows() {
        broker().subscribe(TopicFilter.parse("home/#"), (topic, payload) -> {
            throw new IllegalStateException("thrown by the test");
        });
        Mailbox twin = subscribe("home/#");
        publish("home/door", "open");

        assertThat(twin.next()).isEqualTo("home/door=open");
    }

    @Test
    void carriesAwkwardTopicsUnchangedAndApart() {
        List<String> topics = List.of(
                "a.b",
                "a/b",
                "a/*",
                "*",
                "a\\.b",
                "a\\",
                "a::b",
                "a//b",
                "/a",
                "a/",
                "a",
                "/",
                "a/b c",
                "it's",
                "_",
                "a_2eb",
                "home/küche",
                "home/🔒",
                "家/（温度）",
                "activemq/management",
                "activemq/notifications");
        Mailbox all = subscribe("#");
        List<Mailbox> each = topics.stream().map(this::subscribe).toList();
        topics.forEach(topic -> retain(topic, "1"));
        topics.forEach(topic -> publish(topic, "2"));

        for (int i = 0; i < topics.size(); i++) {
            assertThat(all.next()).isEqualTo(topics.get(i) + "=1");
            assertThat(each.get(i).next(2)).containsExactly(topics.get(i) + "=1", topics.get(i) + "=2");
        }
        // Otherwise some would still be on their way, and reach the new subscriber too.
        assertThat(all.next(topics.size())).allMatch(message -> message.endsWith("=2"));
        assertThat(subscribe("#").next(topics.size()))
                .containsExactlyInAnyOrderElementsOf(
                        topics.stream().map(topic -> topic + "=1").toList());
    }

    @Test
    void matchesWildcardsAsMqttDoes() {
        List<String> topics = List.of("a", "a/", "a/b", "a//c", "a/b/c", "a/b/c/d", "b/b", "a.b");
        topics.forEach(topic -> retain(topic, "old"));
        for (String text : List.of("a/#", "a/+", "a/+/c", "+/b/#", "+")) {
            TopicFilter filter = TopicFilter.parse(text);
            List<String> matching = topics.stream().filter(filter::matches).toList();
            Mailbox subscriber = subscribe(text);
            assertThat(subscriber.next(matching.size()))
                    .containsExactlyInAnyOrderElementsOf(
                            matching.stream().map(topic -> topic + "=old").toList());
            topics.forEach(topic -> publish(topic, "new"));
            assertThat(subscriber.next(matching.size()))
                    .isEqualTo(matching.stream().map(topic -> topic + "=new").toList());
        }
    }

    @Test
    void keepsOnlyTheLatestRetainedMessageAcrossARestart() {
        IntStream.range(0, 200).forEach(i -> broker().publish("home/heat", bytes("" + i), true));
        retain("home/door", "shut");
        retain("home/door", "");
        restart();
        Mailbox subscriber = subscribe("home/#");
        publish("home/end", "");

        assertThat(subscriber.next(2)).containsExactly("home/heat=199", "home/end=");
    }

    @Test
    void carriesTheLargestEnvelopeLiveAndRetained() throws Exception {
        byte[] largest = new byte[Envelope.MAX_BYTES];
        new Random(1).nextBytes(largest);
        CompletableFuture<byte[]> live = new CompletableFuture<>();
        CompletableFuture<byte[]> retained = new CompletableFuture<>();
        broker().subscribe(TopicFilter.parse("big"), (topic, payload) -> live.complete(payload));
        broker().publish("big", largest, true).join();
        broker().subscribe(TopicFilter.parse("+"), (topic, payload) -> retained.complete(payload));

        assertThat(Arrays.equals(live.get(1, MINUTES), largest)).isTrue();
        assertThat(Arrays.equals(retained.get(1, MINUTES), largest)).isTrue();
    }

    @Test
    void refusesWhatWouldCostItsConnection() {
        assertThatThrownBy(() -> publish("home/+", "x")).hasMessageContaining("topic");
        assertThatThrownBy(() -> broker().publish("big", new byte[Envelope.MAX_BYTES + 1], false)
                        .join())
                .hasMessageContaining("16 MiB");
        assertThat(broker().isUp()).isTrue();
    }
}
