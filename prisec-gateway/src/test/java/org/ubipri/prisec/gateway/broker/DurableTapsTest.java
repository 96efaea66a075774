package org.ubipri.prisec.gateway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.broker.Mailbox.bytes;
import static org.ubipri.prisec.gateway.broker.Mailbox.eventually;

import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What an outside broker keeps for a gateway that is away, and how a tap learns of the rest. */
class DurableTapsTest {
    private static final TopicFilter HOME = TopicFilter.parse("home/#");
    private static final TopicFilter DOOR = TopicFilter.parse("home/door");
    static final String GAP = "a gap";

    @AutoClose
    private final Mosquitto mosquitto = Mosquitto.start("max_queued_messages 200");

    @AutoClose
    private final Broker broker = OutsideBroker.connect(mosquitto.url());

    private final Mailbox mailbox = new Mailbox();

    @Test
    void overlappingTapsEachGetWhatWasPublishedMeanwhileOnce() {
        Mailbox narrow = new Mailbox();
        List<String> sessions;
        try (DurableTaps before = broker.durableTaps()) {
            sessions = List.of(
                    before.tap(HOME, into(mailbox)).session(),
                    before.tap(DOOR, into(narrow)).session());
        }
        publish(3);
        mosquitto.restart();

        try (DurableTaps after = broker.durableTaps()) {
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

        try (DurableTaps after = resume(broker, session)) {
            int kept = 0;
            for (String next = mailbox.next(); !next.equals(GAP); next = mailbox.next()) {
                assertThat(next).isEqualTo("home/door=" + kept++);
            }
            assertThat(kept).isBetween(200, 999);
        }
    }

    @Test
    void aSessionThatTheBrokerLostIsAGap() {
        try (DurableTaps taps = broker.durableTaps()) {
            taps.tap(HOME, into(mailbox));

            mosquitto.kill();
            mosquitto.restart();

            assertThat(mailbox.next()).isEqualTo(GAP);
        }
    }

    @Test
    void aBrokerWithoutMqtt5KeepsNothingAndThatIsAGap() throws Exception {
        try (Cable cable = new Cable(URI.create(mosquitto.url()).getPort())) {
            cable.refusesMqtt5 = true;
            try (Broker old = OutsideBroker.connect(cable.url())) {
                String session = tapAndLeave(old);
                publish(1);

                try (DurableTaps after = resume(old, session)) {
                    broker.publish("home/door", bytes("later"), false).join();

                    assertThat(mailbox.next(2)).containsExactly(GAP, "home/door=later");
                }
            }
        }
    }

    private String tapAndLeave(Broker via) {
        try (DurableTaps before = via.durableTaps()) {
            return before.tap(HOME, into(mailbox)).session();
        }
    }

    private DurableTaps resume(Broker via, String session) {
        DurableTaps taps = via.durableTaps();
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

    static Broker.Receiver into(Mailbox mailbox) {
        return new Broker.Receiver() {
            @Override
            public void receive(String topic, byte[] payload) {
                mailbox.receive(topic, payload);
            }

            @Override
            public void missed() {
                mailbox.add(GAP);
            }
        };
    }
}
