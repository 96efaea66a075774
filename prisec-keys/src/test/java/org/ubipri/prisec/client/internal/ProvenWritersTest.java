package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.access.AccessLevel.BASIC;
import static org.ubipri.prisec.access.AccessLevel.BLOCKED;
import static org.ubipri.prisec.access.AccessLevel.GUEST;
import static org.ubipri.prisec.spi.protocol.Abilities.PLAIN_ONLY;
import static org.ubipri.prisec.spi.protocol.Abilities.TAGS;
import static org.ubipri.prisec.spi.protocol.Abilities.TAGS_AND_SIGNATURES;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.access.AccessReport;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.Proof;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Which proof a key gets, and who can make and check it. */
class ProvenWritersTest {
    private static final String TOPIC = "news/writer";

    private final Simulation home = new Simulation();
    private Peer writer;

    @BeforeEach
    void furnish() {
        home.channel("news", "news/{writer}", "events", "'suites': ['AES-128-GCM', 'AES-128-CCM-8']");
        home.channel("state", "state/{writer}", "state", "'suites': ['AES-128-GCM']");
        writer = home.enter("writer", BASIC);
    }

    @ParameterizedTest
    @CsvSource({"2, PROVEN, 3", "15, PROVEN, 16", "16, SIGNED, 0", "40, SIGNED, 0"})
    void listenersNeedNoCheckAndNoneCanSpeakForTheWriter(int listeners, Proof.Form form, int slots) {
        writer.send(TOPIC, "before anyone listens");
        List<Peer> readers = IntStream.range(0, listeners)
                .mapToObj(n -> home.enter("r" + n, GUEST).listening("news/#"))
                .toList();
        writer.send(TOPIC, "first");
        long keyId = home.last().keyId();
        byte[] forged = new RawClient(home, "r0", TAGS_AND_SIGNATURES).forge(keyId, TOPIC, 1_000_000);
        assertThat(home.service.verifies(TOPIC, forged)).isFalse();
        home.inject(new Sent(TOPIC, forged));

        home.requests.clear();
        writer.send(TOPIC, "second");

        assertThat(proofOf(keyId)).isEqualTo(new Proof(form, slots));
        assertThat(home.requests).isEmpty();
        assertThat(readers).allSatisfy(reader -> {
            assertThat(reader.texts()).containsExactly("first", "second");
            assertThat(reader.reasons()).containsExactly(Reason.BAD_PROOF);
            assertThat(reader.lastMessage().writerProven()).isTrue();
        });
    }

    @Test
    void aSignedKeyKeepsItsSlotsForThoseThatCannotVerifyIt() {
        IntStream.range(0, 20).forEach(n -> raw("big" + n, TAGS_AND_SIGNATURES).listen("news/#"));
        RawClient small = raw("small", TAGS);
        small.listen("news/#");

        writer.send(TOPIC, "x");

        long keyId = home.last().keyId();
        assertThat(proofOf(keyId)).isEqualTo(new Proof(Proof.Form.SIGNED, 2));
        assertThat(raw("late", TAGS_AND_SIGNATURES).listen("news/#")).isEqualTo(new LinkReply.Ok());
        assertThat(small.proofKeysOf(keyId).slot()).isOne();
    }

    @Test
    void aWriterThatCannotSignGivesSixteenTagsAndKeepsItsKeyAsTheCrowdGrows() {
        IntStream.range(0, 20).forEach(n -> raw("r" + n, TAGS_AND_SIGNATURES).listen("state/#"));
        LinkReply.Grant grant = (LinkReply.Grant) raw("node", TAGS).write("state/node");

        raw("one-more", TAGS).listen("state/#");

        assertThat(grant.proving().keys().proof()).isEqualTo(new Proof(Proof.Form.PROVEN, 16));
        assertThat(home.eventCodes(Event.Type.RETIREMENT)).isEmpty();
    }

    @Test
    void theProofFitsTheFramesOfTheSmallestListener() {
        IntStream.range(0, 9).forEach(n -> raw("r" + n, TAGS).listen("state/#"));
        writer.retain("state/writer", "21.5");
        assertThat(home.last().frame()).hasSizeGreaterThan(100);

        home.enter("small", GUEST, "{'profile': {'base': 'esp32', 'maxFrameBytes': 100}}")
                .listening("state/#");
        writer.retain("state/writer", "21.6");

        assertThat(home.last().frame()).hasSizeLessThanOrEqualTo(100);
        assertThat(proofOf(home.last().keyId()).slots()).isEqualTo(3);
    }

    @Test
    void whatTheGatewaySealsFitsThemTooWhenItsPayloadsGrow() {
        IntStream.range(0, 4).forEach(n -> raw("r" + n, TAGS).listen("state/#"));
        home.enter("small", GUEST, "{'profile': {'base': 'esp32', 'maxFrameBytes': 128}}")
                .listening("state/#");
        List<DelegatedSealing.Clear> messages = IntStream.of(4, 40, 4, 40)
                .mapToObj(bytes -> new DelegatedSealing.Clear("state/writer", new byte[bytes], MessageType.LIVE))
                .toList();

        assertThat(home.service.sealing().seal("test", "writer", messages))
                .allSatisfy(outcome -> assertThat(outcome.get().envelope()).hasSizeBetween(60, 128));
        assertThat(home.eventCodes(Event.Type.GRANT)).hasSize(2);
    }

    @Test
    void aListenerThatKeepsChangingItsAbilitiesRetiresKeysOnlyOnce() {
        IntStream.range(0, 20).forEach(n -> raw("r" + n, TAGS_AND_SIGNATURES).listen("news/#"));
        RawClient fickle = raw("fickle", TAGS_AND_SIGNATURES);
        fickle.listen("news/#");

        for (int round = 0; round < 3; round++) {
            writer.send(TOPIC, "x");
            fickle.ask(new LinkRequest.Listen("news/#", TAGS));
            fickle.ask(new LinkRequest.Listen("news/#", TAGS_AND_SIGNATURES));
            home.settle();
        }

        assertThat(home.eventCodes(Event.Type.RETIREMENT)).containsExactly("PROOF_CHANGED");
    }

    @Test
    void underAGatewayThatKnowsNoFreshAMessageWaitsQuietly() throws Exception {
        writer.retain("state/writer", "x");
        Peer reader = home.enter("reader", GUEST).listening("state/#");
        home.gatewayUp = false;
        home.broadcast(home.last());
        home.requests.clear();
        for (int second = 0; second < 20; second++) {
            home.flush();
            RequestHeader last = RequestHeader.parse(home.requests.get(home.requests.size() - 1));
            home.down(
                    "reader",
                    reader.secrets.linkCipher().sealReply(last, new LinkReply.Refused(Reason.MALFORMED).encode()));
            home.pass(1000);
        }
        assertThat(home.requests).hasSizeBetween(3, 5);
        assertThat(reader.acknowledged).isZero();

        home.gatewayUp = true;
        home.settle();

        assertThat(reader.texts()).containsExactly("x");
    }

    @Test
    void aTightFrameGetsTheShorterTagOrElseARefusalThatSaysWhatToDo() {
        Peer tight = home.enter("tight", GUEST, "{'profile': {'base': 'esp32', 'maxFrameBytes': 36}}");

        assertThat(tight.send("news/tight", "21.5")).isNull();
        assertThat(home.last().frame()).hasSizeLessThanOrEqualTo(36);
        assertThat(tight.send("state/tight", "21.5")).isEqualTo(Reason.NO_SUITE);
        assertThat(home.events.get(home.events.size() - 1).detail()).contains("set proveWriter to false");
    }

    @Test
    void aLateReaderChecksWithTheGatewayAndWaitsUnacknowledgedMeanwhile() {
        RawClient first = raw("first", TAGS);
        writer.send("state/writer", "one");
        Sent sent = home.last();
        byte[] forged = first.forge(sent.keyId(), sent.topic(), 1_000_000);
        Peer late = home.enter("late", GUEST).listening("state/#");
        home.inject(new Sent(sent.topic(), forged));
        assertThat(late.reasons()).containsExactly(Reason.BAD_PROOF);
        assertThat(home.eventCodes(Event.Type.REFUSAL)).contains("BAD_PROOF");

        home.gatewayUp = false;
        home.inject(sent);
        assertThat(late.acknowledged).isOne();
        home.gatewayUp = true;
        home.settle();

        assertThat(late.texts()).containsExactly("one");
    }

    @Test
    void theChecksOfABacklogShareRequests() {
        IntStream.range(0, 100).forEach(n -> writer.retain("state/writer", "value " + n));
        raw("first", TAGS).read(home.last().keyId());
        Peer late = home.enter("late", GUEST).listening("state/#");
        home.requests.clear();

        home.wire.forEach(home::broadcast);
        home.settle();

        assertThat(late.texts()).hasSize(100).endsWith("value 99");
        assertThat(home.requests).hasSizeLessThan(10);
    }

    @Test
    void onlyAHolderMayCheck() throws Exception {
        writer.send("state/writer", "one");
        Sent sent = home.last();
        raw("first", TAGS).read(sent.keyId());
        RawClient holder = raw("holder", TAGS);
        LinkRequest check = ((LinkReply.Grant) holder.read(sent.keyId()))
                .cipher()
                .checkFor(Envelope.parse(sent.frame()), sent.topic(), MessageCipher.NO_BINDING);

        assertThat(holder.ask(check)).isEqualTo(new LinkReply.Ok());
        assertThat(raw("other", TAGS).ask(check)).isEqualTo(new LinkReply.Refused(Reason.DENIED));
    }

    @Test
    void aSlotStaysWithOneIssueOfCredentialsAndTheWriterReadsNoOrigin() {
        RawClient reader = raw("reader", TAGS);
        writer.retain("state/writer", "one");
        long keyId = home.last().keyId();
        assertThat(reader.proofKeysOf(keyId).slot()).isOne();
        assertThat(reader.proofKeysOf(keyId).slot()).isOne();

        home.issueCredentials("reader");

        assertThat(new RawClient(home, "reader", TAGS).proofKeysOf(keyId).slot())
                .isZero();
        assertThat(new RawClient(home, "writer", TAGS).read(keyId))
                .isInstanceOfSatisfying(
                        LinkReply.Grant.class,
                        grant -> assertThat(grant.proving().keys())
                                .isEqualTo(new ProofKeys(new Proof(Proof.Form.PROVEN, 2), null, 0, null, null)));
    }

    @Test
    void aKeyForOneReaderHasNoProofAndOutlivesItsCredentialsOnlyAsState() {
        home.channel("mail", "mail/{reader}", "events", "");
        home.channel("setting", "setting/{reader}", "state", "");
        home.enter("lock", BASIC).listening("#");
        writer.send("mail/lock", "mail");
        writer.retain("setting/lock", "setting");

        home.issueCredentials("lock");
        Peer replaced = home.start("lock").listening("#");
        List.copyOf(home.wire).forEach(home::inject);

        assertThat(proofOf(home.wire.get(0).keyId())).isEqualTo(Proof.ONE_READER);
        assertThat(replaced.reasons()).containsExactly(Reason.BEFORE_JOIN);
        assertThat(replaced.texts()).containsExactly("setting");
    }

    @Test
    void noClientCanTalkAChannelDown() {
        LinkReply refused = new LinkReply.Refused(Reason.NEEDS_PROOF);
        RawClient old = raw("old", PLAIN_ONLY);
        writer.send(TOPIC, "x");

        assertThat(old.write("news/old")).isEqualTo(refused);
        assertThat(old.listen("#")).isEqualTo(refused);
        assertThat(old.read(home.last().keyId())).isEqualTo(refused);
        assertThat(home.service
                        .<AccessReport>administer("test", site -> site.explain("old", TOPIC))
                        .readObstacle()
                        .reason())
                .isEqualTo(Reason.NEEDS_PROOF);

        home.channel("news", "news/{writer}", "events", "'proveWriter': false");
        assertThat(old.listen("#")).isEqualTo(new LinkReply.Ok());
        assertThat(old.write("news/old")).isInstanceOf(LinkReply.Grant.class);
        assertThat(old.read(home.last().keyId())).isEqualTo(refused);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void turningProofsOnRevokesPlainKeysAndWritersRetainTheirValuesAgain(boolean hinted) {
        home.channel("old", "old/#", "state", "'proveWriter': false");
        Peer reader = home.enter("reader", GUEST).listening("old/#");
        writer.bridged = !hinted;
        writer.retain("old/a", "a1");
        writer.retain("old/a", "a2");
        Sent plain = home.last();
        writer.retain("old/b", "b1");
        assertThat(reader.lastMessage().writerProven()).isFalse();
        assertThat(reader.lastMessage().sealedAt()).isEmpty();
        reader.messages.clear();

        home.channel("old", "old/#", "state", "'proveWriter': true");
        home.pass(2000);
        writer.retain("old/b", "b2");
        home.pass(2000);
        home.inject(plain);

        assertThat(reader.texts()).containsOnlyOnce("a2").doesNotContain("a1");
        assertThat(reader.texts().stream().filter(text -> text.startsWith("b")))
                .last()
                .isEqualTo("b2");
        assertThat(reader.messages).allMatch(Message::writerProven);
        assertThat(reader.reasons()).containsExactly(Reason.REVOKED);
    }

    @Test
    void aWriterThatLostItsRightForAMomentRepeatsNothingOnAPlainChannel() {
        home.channel("old", "old/#", "state", "'proveWriter': false");
        writer.retain("old/a", "a");
        home.hintsFlow = false;
        home.level("writer", BLOCKED);
        home.level("writer", BASIC);

        writer.session.onReconnect();
        home.pass(2000);
        home.settle();

        assertThat(home.wire).hasSize(1);
    }

    private RawClient raw(String id, Abilities abilities) {
        home.peers.remove(home.enter(id, GUEST));
        return new RawClient(home, id, abilities);
    }

    private Proof proofOf(long keyId) {
        return home.service.administer(
                "test", site -> site.records().key(keyId).orElseThrow().proof());
    }
}
