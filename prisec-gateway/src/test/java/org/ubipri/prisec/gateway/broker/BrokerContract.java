package org.ubipri.prisec.gateway.broker;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.broker.Mailbox.bytes;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What every {@link Broker} promises. */
abstract class BrokerContract {
    abstract Broker broker();

    /** Restarts the broker with what it has stored, and returns once {@link #broker} is up. */
    abstract void restart();

    Mailbox tap(String filter) {
        Mailbox mailbox = new Mailbox();
        broker().tap(TopicFilter.parse(filter), mailbox);
        return mailbox;
    }

    void publish(String topic, String payload) {
        broker().publish(topic, bytes(payload), false).join();
    }

    void retain(String topic, String payload) {
        broker().publish(topic, bytes(payload), true).join();
    }

    @Test
    void aDurableTapsSessionOutlivesARestartAndEndsWithItsLastTap() {
        TopicFilter filter = TopicFilter.parse("home/#");
        Mailbox mailbox = new Mailbox();
        Broker.Receiver receiver = DurableTapsTest.into(mailbox);
        String session;
        try (DurableTaps first = broker().durableTaps()) {
            session = first.tap(filter, receiver).session();
        }
        publish("home/door", "kept");
        restart();

        try (DurableTaps second = broker().durableTaps();
                Broker.Tap tap = second.resume(session, filter, receiver)) {
            second.connect();
            assertThat(mailbox.next()).isEqualTo("home/door=kept");
        }

        try (DurableTaps third = broker().durableTaps()) {
            third.resume(session, filter, receiver);
            third.connect();
            assertThat(mailbox.next()).isEqualTo(DurableTapsTest.GAP);
        }
    }

    @Test
    void keepsTheOrderOfOneThreadsMessagesAcrossTopics() {
        Mailbox tap = tap("home/#");
        List<String> sent = IntStream.range(0, 3000)
                .mapToObj(i -> {
                    broker().publish("home/" + i % 7, bytes("" + i), i % 100 == 0);
                    return "home/" + i % 7 + "=" + i;
                })
                .toList();

        assertThat(tap.next(sent.size())).isEqualTo(sent);
    }

    @Test
    void givesOverlappingTapsEachMessageOnceAndRetainedOnesOnlyToTheNewTap() {
        retain("home/door", "shut");
        List<Mailbox> taps = List.of(tap("home/#"), tap("home/+"), tap("+/door"), tap("home/#"), tap("#"));
        publish("home/door", "one");
        publish("home/door", "two");

        for (Mailbox tap : taps) {
            assertThat(tap.next(3)).containsExactly("home/door=shut", "home/door=one", "home/door=two");
        }
    }

    @Test
    void closingATapLeavesItsTwin() {
        Mailbox closed = new Mailbox();
        Broker.Tap first = broker().tap(TopicFilter.parse("home/#"), closed);
        Mailbox twin = tap("home/#");
        first.close();
        publish("home/door", "open");

        assertThat(twin.next()).isEqualTo("home/door=open");
        assertThat(closed.isEmpty()).isTrue();
    }

    @Test
    void outlivesAReceiverThatThrows() {
        broker().tap(TopicFilter.parse("home/#"), (topic, payload) -> {
            throw new IllegalStateException("thrown by the test");
        });
        Mailbox twin = tap("home/#");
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
        Mailbox all = tap("#");
        List<Mailbox> each = topics.stream().map(this::tap).toList();
        topics.forEach(topic -> retain(topic, "1"));
        topics.forEach(topic -> publish(topic, "2"));

        for (int i = 0; i < topics.size(); i++) {
            assertThat(all.next()).isEqualTo(topics.get(i) + "=1");
            assertThat(each.get(i).next(2)).containsExactly(topics.get(i) + "=1", topics.get(i) + "=2");
        }
        // Otherwise some would still be on their way, and reach the new tap too.
        assertThat(all.next(topics.size())).allMatch(message -> message.endsWith("=2"));
        assertThat(tap("#").next(topics.size()))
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
            Mailbox tap = tap(text);
            assertThat(tap.next(matching.size()))
                    .containsExactlyInAnyOrderElementsOf(
                            matching.stream().map(topic -> topic + "=old").toList());
            topics.forEach(topic -> publish(topic, "new"));
            assertThat(tap.next(matching.size()))
                    .isEqualTo(matching.stream().map(topic -> topic + "=new").toList());
        }
    }

    @Test
    void keepsOnlyTheLatestRetainedMessageAcrossARestart() {
        IntStream.range(0, 200).forEach(i -> broker().publish("home/heat", bytes("" + i), true));
        retain("home/door", "shut");
        retain("home/door", "");
        restart();
        Mailbox tap = tap("home/#");
        publish("home/end", "");

        assertThat(tap.next(2)).containsExactly("home/heat=199", "home/end=");
    }

    @Test
    void carriesTheLargestEnvelopeLiveAndRetained() throws Exception {
        byte[] largest = new byte[Envelope.MAX_BYTES];
        new Random(1).nextBytes(largest);
        CompletableFuture<byte[]> live = new CompletableFuture<>();
        CompletableFuture<byte[]> retained = new CompletableFuture<>();
        broker().tap(TopicFilter.parse("big"), (topic, payload) -> live.complete(payload));
        broker().publish("big", largest, true).join();
        broker().tap(TopicFilter.parse("+"), (topic, payload) -> retained.complete(payload));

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
