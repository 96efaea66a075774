package org.ubipri.prisec.gateway.broker.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.testing.Mailbox.GAP;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;
import static org.ubipri.prisec.gateway.testing.Mailbox.into;

import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.gateway.testing.Brokers;
import org.ubipri.prisec.gateway.testing.Mailbox;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.TcpProxy;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What an outside broker keeps for a gateway that is away, and how a subscriber learns of the rest. */
class PersistentSubscriptionsTest {
    private static final TopicFilter HOME = TopicFilter.parse("home/#");
    private static final TopicFilter DOOR = TopicFilter.parse("home/door");

    @AutoClose
    private final Mosquitto mosquitto = Mosquitto.start("max_queued_messages 200");

    @AutoClose
    private final Broker broker = Brokers.connect(mosquitto.url());

    private final Mailbox mailbox = new Mailbox();

    @Test
    void overlappingSubscriptionsEachGetWhatWasPublishedMeanwhileOnce() {
        Mailbox narrow = new Mailbox();
        List<String> sessions;
        try (Broker.DurableSubscriptions before = broker.durableSubscriptions()) {
            sessions = List.of(
                    before.subscribe(HOME, into(mailbox)).session(),
                    before.subscribe(DOOR, into(narrow)).session());
        }
        publish(3);
        mosquitto.restart();

        try (Broker.DurableSubscriptions after = broker.durableSubscriptions()) {
            after.resume(sessions.get(0), HOME, into(mailbox));
            after.resume(sessions.get(1), DOOR, into(narrow));
            after.connect();
            eventually().until(broker::isUp);
            broker.publish("home/door", bytes("end"), false).join();

            assertThat(mailbox.next(4))
                    .containsExactly("home/door=0", "home/door=1", "home/door=2", "home/door=end")
                    .isEqualTo(narrow.next(4));
        }
    }

    @Test
    void anOverflowAtTheBrokerIsAGapEvenIfNothingFollows() {
        String session = tapAndLeave(broker);
        publish(1000);

        try (Broker.DurableSubscriptions after = resume(broker, session)) {
            int kept = 0;
            for (String next = mailbox.next(); !next.equals(GAP); next = mailbox.next()) {
                assertThat(next).isEqualTo("home/door=" + kept++);
            }
            assertThat(kept).isBetween(200, 999);
        }
    }

    @Test
    void aSessionThatTheBrokerLostIsAGap() {
        try (Broker.DurableSubscriptions taps = broker.durableSubscriptions()) {
            taps.subscribe(HOME, into(mailbox));

            mosquitto.kill();
            mosquitto.restart();

            assertThat(mailbox.next()).isEqualTo(GAP);
        }
    }

    @Test
    void aBrokerWithoutMqtt5KeepsNothingAndThatIsAGap() throws Exception {
        try (TcpProxy proxy = new TcpProxy(URI.create(mosquitto.url()).getPort())) {
            proxy.refusesMqtt5 = true;
            try (Broker old = Brokers.connect(proxy.url())) {
                String session = tapAndLeave(old);
                publish(1);

                try (Broker.DurableSubscriptions after = resume(old, session)) {
                    broker.publish("home/door", bytes("later"), false).join();

                    assertThat(mailbox.next(2)).containsExactly(GAP, "home/door=later");
                }
            }
        }
    }

    private String tapAndLeave(Broker via) {
        try (Broker.DurableSubscriptions before = via.durableSubscriptions()) {
            return before.subscribe(HOME, into(mailbox)).session();
        }
    }

    private Broker.DurableSubscriptions resume(Broker via, String session) {
        Broker.DurableSubscriptions taps = via.durableSubscriptions();
        taps.resume(session, HOME, into(mailbox));
        taps.connect();
        return taps;
    }

    private void publish(int count) {
        IntStream.range(0, count)
                .mapToObj(i -> broker.publish("home/door", bytes("" + i), false))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
