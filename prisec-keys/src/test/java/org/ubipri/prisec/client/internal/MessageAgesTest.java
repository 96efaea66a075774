package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.client.internal.Simulation.bytes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.transport.Transport;

/** What a broker can and cannot do with messages that it has kept. */
class MessageAgesTest {
    private final Simulation home = new Simulation();
    private Peer writer;
    private Peer reader;

    @BeforeEach
    void furnish() {
        home.channel("events", "events/#", "events", "");
        home.channel("state", "state/#", "state", "");
        home.channel("commands", "do/{reader}", "commands", "");
        writer = home.enter("writer", BASIC);
        reader = home.enter("reader", BASIC).listening("#");
    }

    @Test
    void aMessageTellsWhenItWasSealed() {
        writer.send("events/a", "makes the key");
        home.pass(3_600_000);
        long sealedAt = home.now;

        writer.send("events/a", "later");

        assertThat(reader.lastMessage().sealedAt().orElseThrow().toEpochMilli()).isBetween(sealedAt - 3000, sealedAt);
    }

    @ParameterizedTest
    @CsvSource({"3000, true", "7000, false"})
    void aRestartedReaderRefusesEventsFromBeforeItSubscribed(long millis, boolean accepted) {
        writer.send("events/a", "old");
        Sent old = home.last();
        home.pass(millis);
        reader = home.restart(reader).listening("#");

        home.inject(old);
        writer.send("events/a", "new");

        assertThat(reader.texts()).isEqualTo(accepted ? List.of("old", "new") : List.of("new"));
        assertThat(reader.reasons()).isEqualTo(accepted ? List.of() : List.of(Reason.TOO_OLD));
    }

    @Test
    void reconnectingDoesNotMoveThatMoment() {
        Sent queued = withheld("events/a", "queued");
        home.pass(600_000);
        reader.session.onReconnect();

        home.inject(queued);

        assertThat(reader.texts()).containsExactly("queued");
    }

    @ParameterizedTest
    @CsvSource({"55000, 1", "70000, 0"})
    void aCommandIsObeyedOnlyWithinItsLease(long millis, int obeyed) {
        Sent command = withheld("do/reader", "unlock");
        home.pass(millis);

        home.inject(command);

        assertThat(reader.messages).hasSize(obeyed);
        assertThat(reader.reasons()).isEqualTo(Collections.nCopies(1 - obeyed, Reason.TOO_OLD));
    }

    @Test
    void silencingTheGatewayDoesNotGetALateCommandThrough() {
        writer.send("do/reader", "lock");
        Sent command = withheld("do/reader", "unlock");
        home.gatewayUp = false;
        home.pass(70_000);

        home.inject(command);

        assertThat(reader.texts()).containsExactly("lock");
    }

    @Test
    void aRetainedValueMayRepeatButNotGoBack() {
        writer.retain("state/a", "first");
        Sent first = home.last();
        writer.retain("state/a", "second");
        Sent second = home.last();
        home.inject(first);
        home.inject(second);
        Sent unseen = withheld("state/b", "unseen", MessageType.RETAINED);
        home.pass(10_000);
        writer = home.restart(writer);
        writer.retain("state/a", "third");
        writer.retain("state/b", "newer");

        home.inject(second);
        home.inject(unseen);

        assertThat(reader.texts()).containsExactly("first", "second", "second", "third", "newer");
        assertThat(reader.reasons()).containsExactly(Reason.TOO_OLD, Reason.TOO_OLD, Reason.TOO_OLD);
    }

    @Test
    void theGatewayOpensNoValueFromAnEarlierKeyAfterANewerOne() {
        writer.retain("state/a", "first");
        home.pass(10_000);
        home.restart(writer).retain("state/a", "second");
        List<DelegatedSealing.Received> newestFirst = Stream.of(home.wire.get(1), home.wire.get(0))
                .map(sent -> new DelegatedSealing.Received(sent.topic(), sent.frame()))
                .toList();

        assertThat(home.service.sealing().open("test", "reader", newestFirst))
                .extracting(opened -> opened.refusal())
                .containsExactly(null, Reason.TOO_OLD);
    }

    @Test
    void aWillReplacesLaterValuesAndNeitherTheyNorAnOlderWillComeBack() {
        Sent olderWill = will("gone before");
        Sent will = will("offline");
        home.pass(60_000);
        writer.retain("state/status", "online");
        Sent online = home.last();

        home.inject(will);
        home.inject(online);
        home.inject(olderWill);
        writer.retain("state/status", "back");
        home.inject(will);

        assertThat(reader.texts()).containsExactly("online", "offline", "back", "offline");
        assertThat(reader.reasons()).containsExactly(Reason.TOO_OLD, Reason.TOO_OLD);
    }

    @Test
    void aValueWhoseLossMayHaveSetOffTheWillIsSealedAgain() {
        Sent will = will("offline");
        writer.scripted.add(Transport.Outcome.LOST);
        OutgoingMessage online = writer.enqueue("state/status", bytes("online"), MessageType.RETAINED);
        home.flush();
        home.broadcast(will);

        assertThat(writer.outcome(online)).isNull();

        assertThat(reader.texts()).containsExactly("online", "offline", "online");
    }

    @Test
    void aWriterWhoseGrantWasHeldBackAsksAgainBeforeItSeals() {
        home.gatewayUp = false;
        OutgoingMessage message = writer.enqueue("events/a", bytes("x"), MessageType.LIVE);
        home.flush();
        byte[] grant = home.service
                .answer(home.requests.get(home.requests.size() - 1))
                .orElseThrow()
                .reply();
        home.pass(7000);
        reader = home.restart(reader);
        home.gatewayUp = true;
        home.down("writer", grant);

        reader.listening("#");

        assertThat(writer.outcome(message)).isNull();
        assertThat(reader.texts()).containsExactly("x");
    }

    @Test
    void aReaderWhoseRequestWasHeldBackAsksAgainBeforeItRefuses() {
        Sent sent = withheld("events/a", "x");
        home.gatewayUp = false;
        home.broadcast(sent);
        home.flush();
        byte[] request = home.requests.get(home.requests.size() - 1);
        home.pass(9000);
        home.down("reader", home.service.answer(request).orElseThrow().reply());
        home.pass(0);
        home.pass(2000);

        home.gatewayUp = true;
        home.settle();

        assertThat(reader.texts()).containsExactly("x");
    }

    @Test
    void keysInUseAreRenewedInOneRequestAndIdleOnesNotAtAll() {
        List<Peer> sensors = new ArrayList<>();
        for (int n = 0; n < 20; n++) {
            sensors.add(home.enter("s" + n, BASIC));
        }
        writer.send("events/idle", "once");
        sensors.forEach(sensor -> sensor.send("events/a", "x"));
        home.requests.clear();

        for (int round = 0; round < 24; round++) {
            home.pass(1000);
            sensors.forEach(sensor -> sensor.send("events/a", "x"));
        }

        assertThat(reader.messages).hasSize(1 + 25 * 20);
        assertThat(requestsOf(writer)).isEmpty();
        assertThat(requestsOf(reader))
                .hasSizeBetween(3, 5)
                .allSatisfy(request -> assertThat(request.parts()).hasSize(20));
    }

    @Test
    void everyKeyIsAskedForInFreshUnderAPublicKeyThatSoonChanges() {
        writer.send("events/a", "x");
        home.pass(600_000);
        writer.send("state/a", "x");

        assertThat(requestsOf(writer))
                .extracting(request -> HexFormat.of().formatHex(((LinkRequest.Fresh) request).publicKey()))
                .hasSize(2)
                .doesNotHaveDuplicates();
        assertThat(requestsOf(reader))
                .filteredOn(request -> request.parts().get(0) instanceof LinkRequest.Read)
                .hasSize(2)
                .hasOnlyElementsOfType(LinkRequest.Fresh.class);
    }

    private List<LinkRequest> requestsOf(Peer peer) {
        List<LinkRequest> requests = new ArrayList<>();
        try {
            for (byte[] frame : home.requests) {
                RequestHeader header = RequestHeader.parse(frame);
                if (header.deviceNumber() == peer.secrets.number()) {
                    requests.add(LinkRequest.parse(peer.secrets.linkCipher().openRequest(header, frame)));
                }
            }
        } catch (BadFrameException e) {
            throw new AssertionError(e);
        }
        return requests;
    }

    private Sent will(String text) {
        OutgoingMessage will = writer.enqueue("state/status", bytes(text), MessageType.WILL);
        home.settle();
        return new Sent(will.topic, will.outcome.get());
    }

    private Sent withheld(String topic, String text) {
        return withheld(topic, text, MessageType.LIVE);
    }

    private Sent withheld(String topic, String text, MessageType type) {
        home.peers.remove(reader);
        writer.outcome(writer.enqueue(topic, bytes(text), type));
        home.peers.add(reader);
        return home.last();
    }
}
