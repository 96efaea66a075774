package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.keys.spi.custody.DelegatedSealing;
import org.ubipri.prisec.keys.spi.store.Outcome;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/**
 * The devices that cheat in a {@link RandomHistory}. They pool every key that they were ever granted, and those granted
 * to any credentials that have since been replaced or deleted.
 */
final class DishonestReaders {
    static final List<String> DEVICES = List.of("c", "d");

    private static final long HIGHEST = 0xFFFF_FFFFL;
    private static final long RUN = 666;

    private final Random random;
    private final Simulation home;
    private final Oracle oracle;
    private final Deliveries deliveries;
    private final ObservedLink link;
    private final Set<List<Object>> openedByTheGateway = new HashSet<>();
    private long sequence;

    DishonestReaders(Random random, Simulation home, Oracle oracle, Deliveries deliveries, ObservedLink link) {
        this.random = random;
        this.home = home;
        this.oracle = oracle;
        this.deliveries = deliveries;
        this.link = link;
    }

    /** Forges in every way under the key of a true message, and offers that wherever a message can be offered. */
    void forge(Sent model) throws BadFrameException {
        KnownKey key = oracle.keys.get(model.keyId());
        List<ObservedLink.Granted> pool = link.grantsOf(model.keyId()).stream()
                .filter(granted -> isKnown(granted.reader()))
                .toList();
        if (pool.isEmpty()) {
            return;
        }
        LinkReply.Grant grant = pool.get(0).grant();
        Forgery forgery = forgeryFrom(pool, key, Envelope.parse(model.frame()));
        List<Sent> forged = new ArrayList<>();
        for (Forgery.Method method : Forgery.Method.values()) {
            forged.add(new Sent(model.topic(), forgery.frame(method, model.frame())));
        }
        key.forgedUnder = true;
        for (Peer victim : home.peers) {
            if (!isKnown(victim.secrets)) {
                forged.forEach(sent -> home.network.add(() -> victim.onMessage(sent)));
            }
        }
        forged.forEach(sent -> post(key, sent));
        open(key, forged, model);
        if (!key.proof.isEmpty()) {
            postWithSpoiledProof(key, model);
            check(grant, forged.subList(Forgery.Method.COPIED_PROOF.ordinal(), forged.size()), model);
        }
        home.settle();
    }

    /** Asks as a client from before proofs would, or as one that cannot verify a signature. */
    void askWithFewerAbilities(Sent model) {
        Abilities abilities = random.nextInt(4) == 0 ? Abilities.TAGS : Abilities.PLAIN_ONLY;
        DeviceSecrets asker = anyOfThem();
        ChannelShape shape = ChannelShape.of(model.topic());
        String ownTopic = shape.addressed ? model.topic() : shape.topic(asker.device());
        if (random.nextBoolean()) {
            ask(asker, new LinkRequest.Listen("#", abilities));
        }
        ask(asker, new LinkRequest.Read(model.keyId(), abilities));
        ask(asker, new LinkRequest.Write(ownTopic, 8, LinkRequest.UNKNOWN_BATTERY, abilities));
        home.settle();
    }

    /** As a writer in its own name, it retains a value from the future, to shut the topic's other writers out. */
    void postdate(String topic) {
        LinkRequest write = new LinkRequest.Write(topic, 8, LinkRequest.UNKNOWN_BATTERY, Abilities.TAGS_AND_SIGNATURES);
        if (ask(anyOfThem(), write) instanceof LinkReply.Grant grant) {
            byte[] payload = Simulation.bytes("future");
            Sent sent = new Sent(
                    topic,
                    grant.cipher().seal(MessageType.RETAINED, 0, HIGHEST, topic, MessageCipher.NO_BINDING, payload));
            deliveries.notePostdated(sent);
            home.wire.add(sent);
            home.inject(sent);
        }
    }

    private Forgery forgeryFrom(List<ObservedLink.Granted> pool, KnownKey key, Envelope model) {
        SortedMap<Integer, KeyMaterial> slotKeys = new TreeMap<>();
        for (ObservedLink.Granted granted : pool) {
            ProofKeys given = KnownKey.proofKeysOf(granted.grant());
            if (given.slotKey() != null) {
                slotKeys.put(given.slot(), given.slotKey());
            }
            if (!key.isPlain() && !oracle.mayRead(granted.reader(), key.topic)) {
                oracle.reached.add(Milestone.FORGED_BY_A_FORMER_READER);
            }
        }
        if (slotKeys.size() > 1) {
            oracle.reached.add(Milestone.FORGED_WITH_SEVERAL_SLOTS);
        }
        long[] counters = {model.counter(), model.counter() + 1, 1 << 20, HIGHEST};
        long[] times = {(oracle.now() - key.createdAt) / 1000, 86_400, HIGHEST};
        return new Forgery(
                pool.get(0).grant(),
                slotKeys,
                key.topic,
                random.nextBoolean() ? model.type() : MessageType.values()[random.nextInt(3)],
                counters[random.nextInt(counters.length)],
                times[random.nextInt(times.length)]);
    }

    /** Under a key with no proof, its one reader can deceive nobody but itself. */
    private void post(KnownKey key, Sent forged) {
        if (home.service.verifies(forged.topic(), forged.frame())) {
            assertThat(key.isPlain() || (key.hasNoProof() && key.firstHolderLeftAt == KnownKey.NEVER))
                    .as("the gateway passes on only what the writer sealed")
                    .isTrue();
            assertThat(Envelope.tryParse(forged.frame()).orElseThrow().isProven())
                    .as("a frame has its key's form")
                    .isNotEqualTo(key.isPlain());
            assertThat(key.channelProvenAt)
                    .as("a proven channel has no plain key")
                    .isEqualTo(KnownKey.NEVER);
        }
    }

    /** Were it passed on, some readers would accept a message that others refuse. */
    private void postWithSpoiledProof(KnownKey key, Sent model) {
        byte[] frame = model.frame().clone();
        frame[frame.length - 1 - random.nextInt(key.proof.bytes(key.grant.suite()))] ^= 1;
        assertThat(home.service.verifies(model.topic(), frame))
                .as("the gateway passes on only a proof that is right in every part")
                .isFalse();
    }

    /** The true message comes last, and must not count as a replay of a forgery. */
    private void open(KnownKey key, List<Sent> forged, Sent model) {
        DeviceSecrets victim = oracle.credentials.get(random.nextBoolean() ? "a" : "b");
        for (Sent sent : forged) {
            Outcome<DelegatedSealing.Opened> outcome = open(victim, sent);
            if (outcome.refusal() == null) {
                assertThat(key.isPlain() && outcome.get().sealedAt() == null)
                        .as("the gateway opens only what the writer sealed")
                        .isTrue();
            }
        }
        Outcome<DelegatedSealing.Opened> outcome = open(victim, model);
        assertThat(outcome.refusal()).as("a writer's own proof is right").isNotEqualTo(Reason.BAD_PROOF);
        if (outcome.refusal() == null) {
            oracle.checkMayHave(victim, key);
            boolean first = openedByTheGateway.add(List.of(victim.device(), model));
            assertThat(first && outcome.get().replay() && !key.isPlain())
                    .as("a forgery uses up no counter")
                    .isFalse();
            oracle.reached.add(Milestone.OPENED_BY_THE_GATEWAY);
        }
    }

    private Outcome<DelegatedSealing.Opened> open(DeviceSecrets reader, Sent sent) {
        DelegatedSealing.Received received = new DelegatedSealing.Received(sent.topic(), sent.frame());
        return home.service
                .sealing()
                .open("test", reader.device(), List.of(received))
                .get(0);
    }

    /** The asker need not hold the key. The oracle sees who is told that the true message is right. */
    private void check(LinkReply.Grant grant, List<Sent> forged, Sent model) throws BadFrameException {
        DeviceSecrets asker = anyOfThem();
        for (Sent sent : forged) {
            assertThat(ask(asker, Forgery.checkOf(grant, sent.topic(), sent.frame())))
                    .as("CHECK confirms only what the writer sealed")
                    .isInstanceOf(LinkReply.Refused.class);
        }
        assertThat(ask(asker, Forgery.checkOf(grant, model.topic(), model.frame())))
                .as("a writer's own proof is right")
                .isNotEqualTo(new LinkReply.Refused(Reason.BAD_PROOF));
    }

    private LinkReply ask(DeviceSecrets asker, LinkRequest request) {
        return link.ask(new RequestHeader(asker.number(), RUN, sequence++), request);
    }

    private DeviceSecrets anyOfThem() {
        return oracle.credentials.get(DEVICES.get(random.nextInt(DEVICES.size())));
    }

    private boolean isKnown(DeviceSecrets reader) {
        return DEVICES.contains(reader.device()) || !reader.equals(oracle.credentials.get(reader.device()));
    }
}
