package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.client.internal.Simulation.bytes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.Hint;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.WireWriter;
import org.ubipri.prisec.spi.transport.Transport.Outcome;

/** What brokers, radios and outages do to frames, and what the application then sees. */
class UnreliableNetworkTest {
    private final Simulation home = new Simulation();
    private Peer writer;
    private Peer reader;

    @BeforeEach
    void furnish() {
        home.channel("a", "a/#", "events", "");
        home.channel("b", "b/#", "events", "");
        home.channel("commands", "do/{reader}", "commands", "");
        writer = home.enter("writer", BASIC);
        reader = home.enter("reader", BASIC).listening("#");
    }

    @Test
    void noFlippedBitOrCutFrameReachesTheApplicationOrSpoilsTheTrueMessage() {
        Sent sent = sealedButUndelivered("a/x", "21.5");
        byte[] frame = sent.frame();

        for (int bit = 0; bit < frame.length * 8; bit++) {
            byte[] flipped = frame.clone();
            flipped[bit / 8] ^= (byte) (1 << (bit % 8));
            home.broadcast(new Sent("a/x", flipped));
        }
        for (int length = 1; length < frame.length; length++) {
            home.broadcast(new Sent("a/x", Arrays.copyOf(frame, length)));
        }
        home.inject(sent);

        assertThat(reader.rejections).hasSize(frame.length * 9 - 1);
        assertThat(reader.texts()).containsExactly("21.5");
    }

    @Test
    void eachKindOfBadMessageHasItsName() {
        writer.send("a/x", "true");
        byte[] frame = home.last().frame();

        home.inject(new Sent("a/y", frame));
        home.inject(new Sent("b/x", frame));
        home.inject(new Sent("a/x", frame));
        home.inject(new Sent("a/x", Arrays.copyOf(frame, 5)));
        home.inject(new Sent("a/x", bytes("21.5")));
        home.inject(new Sent("a/x", new byte[] {(byte) 0xB9, 1, 2}));
        home.inject(new Sent("a/x", new byte[0]));

        assertThat(reader.texts()).containsExactly("true");
        assertThat(reader.acknowledged).isEqualTo(8);
        assertThat(reader.reasons())
                .containsExactly(
                        Reason.BAD_PROOF,
                        Reason.WRONG_TOPIC,
                        Reason.DUPLICATE,
                        Reason.MALFORMED,
                        Reason.NOT_SEALED,
                        Reason.UNSUPPORTED_VERSION);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFloodOfMadeUpKeyIdsNeitherFloodsTheServiceNorCostsAGoodMessage(boolean sequential) {
        Random random = new Random(1);
        List<String> good = new ArrayList<>();
        for (int junk = 1; junk <= 100_000; junk++) {
            long keyId = sequential ? junk : random.nextLong();
            home.broadcast(new Sent(
                    "a/x",
                    new WireWriter().u8(0xB0).var(keyId).bytes(new byte[20]).toBytes()));
            if (junk % 4000 == 0) {
                // Each from a new process, and so under a key that the reader has yet to fetch.
                good.add("good " + junk);
                writer = home.restart(writer);
                writer.send("a/x", "good " + junk);
            }
        }
        home.settle();

        assertThat(reader.texts()).isEqualTo(good);
        assertThat(reader.rejections).hasSize(100_000);
        assertThat(home.requests).hasSizeLessThan(2500);
    }

    @Test
    void messagesThatWaitForKeysKeepTheirOrderThoughLinkFramesAreLost() {
        Random random = new Random(7);
        home.losesLinkFrame = () -> random.nextInt(4) == 0;
        List<String> texts = IntStream.range(0, 200).mapToObj(Integer::toString).toList();

        for (String text : texts) {
            writer.enqueue("a/x", bytes(text), MessageType.LIVE);
            if (text.endsWith("50")) {
                home.change(site -> site.records().activeKeysOn("a").forEach(key -> site.retireKey(key.id())));
            }
        }
        home.settle();

        assertThat(reader.texts()).isEqualTo(texts);
    }

    @Test
    void aSteadyWriterGetsItsKeyFromAServiceThatIsSlowerThanItsTimeout() {
        home.gatewayUp = false;
        List<Integer> askedBySecond = new ArrayList<>(List.of(home.requests.size()));

        for (int second = 0; second < 15 && home.wire.isEmpty(); second++) {
            writer.enqueue("a/x", bytes("reading"), MessageType.LIVE);
            home.flush();
            askedBySecond.add(home.requests.size());
            if (second >= 10) {
                home.requests.subList(askedBySecond.get(second - 10), askedBySecond.get(second - 9)).stream()
                        .flatMap(request -> home.service.answer(request).stream())
                        .forEach(answer -> home.down(answer.device(), answer.reply()));
            }
            home.pass(1000);
        }

        assertThat(home.wire).isNotEmpty();
    }

    @Test
    void withTheGatewayDownClientsGoOnUntilTheirLeasesEndAndResumeAfterwards() {
        writer.send("a/x", "up");
        home.gatewayUp = false;
        writer.session.onReconnect();
        reader.session.onReconnect();
        home.inject(new Sent(
                "a/x", new WireWriter().u8(0xB0).var(99).bytes(new byte[20]).toBytes()));

        home.pass(45_000);
        assertThat(writer.send("a/x", "down")).isNull();
        assertThat(reader.texts()).containsExactly("up", "down");
        assertThat(writer.send("b/x", "no key")).isEqualTo(Reason.UNREACHABLE);
        home.pass(10_000);
        assertThat(writer.send("a/x", "lease over")).isEqualTo(Reason.UNREACHABLE);

        home.gatewayUp = true;
        writer.send("a/x", "back");
        assertThat(reader.texts()).containsExactly("up", "down", "back");
        assertThat(home.wire).extracting(Sent::keyId).containsOnly(1L);
    }

    @Test
    void aMessageIsNotAcknowledgedBeforeItsKeyHasCome() {
        Sent sent = sealedButUndelivered("a/x", "patient");
        home.gatewayUp = false;
        home.inject(sent);
        assertThat(reader.acknowledged).isZero();

        home.gatewayUp = true;
        home.settle();

        assertThat(reader.texts()).containsExactly("patient");
        assertThat(reader.acknowledged).isOne();
    }

    @Test
    void aCommandThatWaitedForItsKeyLongerThanTheLeaseIsReportedAndNotObeyed() {
        Sent sent = sealedButUndelivered("do/reader", "unlock");
        home.gatewayUp = false;
        home.inject(sent);
        home.pass(55_000);

        home.gatewayUp = true;
        home.settle();
        writer.send("do/reader", "lock");

        assertThat(reader.texts()).containsExactly("lock");
        assertThat(reader.reasons()).containsExactly(Reason.EXPIRED);
    }

    @Test
    void aCommandWhoseKeyCameLateIsNotObeyedBecauseTheRenewalIsWithheld() {
        Sent sent = sealedButUndelivered("do/reader", "unlock");
        home.gatewayUp = false;
        home.inject(sent);
        home.pass(60_000);

        // The READ and its answer get through, and the RENEW that would tell the channel's lease does not.
        home.gatewayUp = true;
        home.hintsFlow = false;
        AtomicInteger frames = new AtomicInteger();
        home.losesLinkFrame = () -> frames.incrementAndGet() > 2;
        home.settle();
        assertThat(reader.texts()).isEmpty();

        home.losesLinkFrame = () -> false;
        home.settle();
        assertThat(reader.texts()).isEmpty();
        assertThat(reader.reasons()).containsExactly(Reason.EXPIRED);
    }

    @Test
    void aLostAcknowledgementMakesTheWriterSendTheSameBytes() {
        writer.scripted.add(Outcome.LOST);

        assertThat(writer.send("a/x", "once")).isNull();

        assertThat(home.wire).hasSize(2);
        assertThat(home.wire.get(0).frame()).isEqualTo(home.wire.get(1).frame());
        assertThat(reader.texts()).containsExactly("once");
        assertThat(reader.reasons()).containsExactly(Reason.DUPLICATE);
    }

    @Test
    void aMessageThatCouldNotLeaveIsSealedUnderTheKeyOfWhenItDoes() {
        writer.send("a/x", "connected");
        writer.scripted.add(Outcome.NOT_SENT);
        OutgoingMessage waiting = writer.enqueue("a/x", bytes("disconnected"), MessageType.LIVE);
        home.flush();

        home.level("reader", BLOCKED);

        assertThat(writer.outcome(waiting)).isNull();
        assertThat(home.wire).extracting(Sent::keyId).containsExactly(1L, 2L);
    }

    @Test
    void aWriterWithoutHintsSealsAgainOnceButOnlyOnTheServicesWord() {
        writer.bridged = true;
        writer.send("a/x", "one");
        home.change(site -> site.retireKey(1));
        assertThat(writer.send("a/x", "two")).isNull();

        writer.scripted.add(Outcome.UNAUTHORIZED);
        assertThat(writer.send("a/x", "falsely refused")).isEqualTo(Reason.OUTCOME_UNKNOWN);
        home.level("writer", BLOCKED);
        assertThat(writer.send("a/x", "blocked")).isEqualTo(Reason.DENIED);

        assertThat(reader.texts()).containsExactly("one", "two");
    }

    @Test
    void aWriterWithoutHintsSendsNothingUnderAKeyThatAFormerReaderHas() {
        writer.bridged = true;
        writer.send("a/x", "one");
        home.level("reader", BLOCKED);
        home.pass(5000);

        // Whatever leaves is overheard, even if the gateway would turn it away.
        writer.scripted.add(Outcome.DELIVERED);
        assertThat(writer.send("a/x", "two")).isNull();

        assertThat(home.wire).extracting(Sent::keyId).containsExactly(1L, 2L);
    }

    @Test
    void aMessageThatMayHaveArrivedIsNotSealedAgain() {
        writer.bridged = true;
        writer.send("a/x", "one");
        writer.scripted.add(Outcome.LOST);
        OutgoingMessage unconfirmed = writer.enqueue("a/x", bytes("two"), MessageType.LIVE);
        home.flush();

        home.change(site -> site.retireKey(1));

        assertThat(writer.outcome(unconfirmed)).isEqualTo(Reason.OUTCOME_UNKNOWN);
        assertThat(writer.send("a/x", "three")).isNull();
        assertThat(reader.texts()).containsExactly("one", "two", "three");
    }

    @Test
    void aWriterWithoutHintsChecksItsKeyBeforeACommandAndNeverSealsOneTwice() {
        writer.bridged = true;
        writer.send("do/reader", "one");
        reader = home.restart(reader).listening("#");
        assertThat(writer.send("do/reader", "two")).isNull();

        writer.scripted.add(Outcome.UNAUTHORIZED);
        assertThat(writer.send("do/reader", "three")).isEqualTo(Reason.OUTCOME_UNKNOWN);

        assertThat(reader.texts()).containsExactly("two");
    }

    @Test
    void aReplayedWriteGetsNoReplyAndAReplayedGrantResetsNothing() {
        List<byte[]> replies = new ArrayList<>();
        home.onAnswer = (request, answer) -> replies.add(answer.reply());
        home.requests.clear();
        writer.send("a/x", "one");

        assertThat(home.service.answer(home.requests.get(0))).isEmpty();
        for (byte[] reply : List.copyOf(replies)) {
            home.down("writer", reply);
            home.down("reader", reply);
        }
        home.inject(home.last());
        writer.send("a/x", "two");

        assertThat(reader.texts()).containsExactly("one", "two");
        assertThat(home.eventCodes(Event.Type.GRANT)).containsExactly("WRITE", "READ");
    }

    @Test
    void aStreamOfForgedHintsCostsOneRenewalASecondAndNoMessage() {
        writer.send("a/x", "first");
        home.requests.clear();

        for (int tenth = 0; tenth < 50; tenth++) {
            home.down("writer", new Hint(List.of(1L)).encode());
            writer.enqueue("a/x", bytes("more"), MessageType.LIVE);
            home.pass(100);
        }
        home.settle();

        assertThat(home.requests).hasSizeBetween(5, 6);
        assertThat(reader.messages).hasSize(51);
    }

    @Test
    void processesThatShareOrReuseCredentialsEachHaveTheirOwnKey() {
        Peer twin = home.start("writer");
        writer.send("a/x", "one");
        twin.send("a/x", "two");
        home.restart(writer).send("a/x", "three");

        assertThat(reader.texts()).containsExactly("one", "two", "three");
        assertThat(home.wire).extracting(Sent::keyId).doesNotHaveDuplicates();
    }

    private Sent sealedButUndelivered(String topic, String text) {
        home.peers.remove(reader);
        writer.send(topic, text);
        home.peers.add(reader);
        return home.last();
    }
}
