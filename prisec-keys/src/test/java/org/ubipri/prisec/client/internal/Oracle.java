package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.ProofKeys;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Who may know what, worked out with no code of the key service's, and checked against every answer and sealing. */
final class Oracle {
    /** The longest lease in a history. */
    static final long LEASE_MILLIS = 60_000;

    /** Null admits any reader. */
    record Rule(AccessLevel write, AccessLevel read, Set<Enrolment> readers, boolean proveWriter) {}

    /** A device from its enrolment to its deletion. A later one with the same id is another. */
    record Enrolment(String id, int serial) {}

    /** {@code standing} counts from {@code endsAt} on, and is null if there is none. */
    record Stay(AccessLevel level, long endsAt, AccessLevel standing) {}

    final Map<ChannelShape, Rule> channels = new EnumMap<>(ChannelShape.class);
    final Map<String, Stay> stays = new HashMap<>();
    final Map<String, Enrolment> enrolments = new HashMap<>();
    final Map<String, String> owners = new HashMap<>();
    final Map<String, DeviceSecrets> credentials = new HashMap<>();
    final Map<Long, KnownKey> keys = new HashMap<>();
    final Set<Milestone> reached = EnumSet.noneOf(Milestone.class);

    /** For how long clients may not yet have heard of a change. */
    long lagMillis;

    /** By how much a client that is answered now can be wrong about a key's age. */
    long delayMillis;

    private final LongSupplier clock;
    private final Set<Object> usedOnce = new HashSet<>();
    private final Map<String, String> frameByNonce = new HashMap<>();
    private long notedAt;

    Oracle(LongSupplier clock) {
        this.clock = clock;
    }

    long now() {
        return clock.getAsLong();
    }

    void setLevel(String subject, AccessLevel level, Long ttlSeconds) {
        AccessLevel standing = stays.containsKey(subject) ? stays.get(subject).standing() : null;
        if (ttlSeconds == null) {
            stays.put(subject, new Stay(level, Long.MAX_VALUE, level));
        } else {
            boolean endsStanding = level == standing && level != AccessLevel.BLOCKED;
            stays.put(subject, new Stay(level, clock.getAsLong() + ttlSeconds * 1000, endsStanding ? null : standing));
        }
    }

    AccessLevel level(String device) {
        for (String subject : new String[] {device, owners.get(device)}) {
            Stay stay = stays.get(subject);
            if (stay != null && clock.getAsLong() < stay.endsAt()) {
                return stay.level();
            }
            if (stay != null && stay.standing() != null) {
                return stay.standing();
            }
        }
        return AccessLevel.BLOCKED;
    }

    boolean mayWrite(DeviceSecrets who, String topic) {
        ChannelShape shape = ChannelShape.of(topic);
        Rule rule = channels.get(shape);
        return passes(who, rule == null ? null : rule.write())
                && (shape.addressed || topic.equals(shape.topic(who.device())));
    }

    boolean mayRead(DeviceSecrets who, String topic) {
        ChannelShape shape = ChannelShape.of(topic);
        Rule rule = channels.get(shape);
        return passes(who, rule == null ? null : rule.read())
                && isListed(who, rule)
                && (!shape.addressed || topic.equals(shape.topic(who.device())));
    }

    /** Call after each passing of time. */
    void noteTime() {
        if (stays.values().stream().anyMatch(stay -> notedAt < stay.endsAt() && stay.endsAt() <= now())) {
            noteWhoLeft();
        }
        notedAt = now();
    }

    /** Call after each change. */
    void noteWhoLeft() {
        long now = clock.getAsLong();
        for (KnownKey key : keys.values()) {
            key.readersSinceCreation.removeIf(reader -> !mayRead(reader, key.topic));
            if (key.holders.keySet().stream().anyMatch(holder -> !mayRead(holder, key.topic))) {
                key.firstHolderLeftAt = Math.min(key.firstHolderLeftAt, now);
            }
            if (!mayWrite(key.writer, key.topic)) {
                key.writerLeftAt = Math.min(key.writerLeftAt, now);
            } else if (key.isPlain() && channels.get(key.shape).proveWriter()) {
                key.channelProvenAt = Math.min(key.channelProvenAt, now);
            }
        }
    }

    /** For a request that is not in a BATCH, or one part of it. */
    void checkAnswer(DeviceSecrets asker, LinkRequest asked, LinkReply answer) {
        if (answer instanceof LinkReply.Grant grant) {
            if (asked instanceof LinkRequest.Write write) {
                checkCreation(asker, write.topic(), grant);
            } else {
                checkGrant(asker, grant);
            }
            KnownKey key = keys.get(grant.keyId());
            assertThat(KnownKey.proofKeysOf(grant).proof())
                    .as("no client talks a key down to another form")
                    .isEqualTo(key.proof);
            checkAge(key, key.isPlain() ? 0 : grant.proving().ageSeconds());
        } else if (asked instanceof LinkRequest.Renew renew && answer instanceof LinkReply.Renewal renewal) {
            checkAge(keys.get(renew.keyId()), renewal.ageSeconds());
        } else if (asked instanceof LinkRequest.Check check && answer instanceof LinkReply.Ok) {
            KnownKey key = keys.get(check.keyId());
            assertThat(key.writer.equals(asker) || (key.isHeldBy(asker.device()) && mayRead(asker, key.topic)))
                    .as("only a holder of the key may CHECK")
                    .isTrue();
        } else if (answer instanceof LinkReply.Refused refused && refused.reason() == Reason.NEEDS_PROOF) {
            reached.add(Milestone.NEEDS_PROOF);
        }
    }

    /** {@code body} is the whole answer to a READ or a BATCH, with any bytes that a client would skip. */
    void checkHasNoOrigin(LinkRequest asked, byte[] body) {
        KnownKey key = asked instanceof LinkRequest.Read read ? keys.get(read.keyId()) : null;
        if (key != null && !key.isPlain()) {
            assertThat(HexFormat.of().formatHex(body))
                    .as("no origin reaches a reader")
                    .doesNotContain(key.grant.proving().keys().origin().exposeHex());
        }
    }

    /** Also for a device that the gateway opens a message for. */
    void checkMayHave(DeviceSecrets reader, KnownKey key) {
        assertThat(mayRead(reader, key.topic) && passes(reader, key.ruleAtCreation.read()))
                .as("the reader has the right")
                .isTrue();
        assertThat(isListed(reader, key.ruleAtCreation))
                .as("the reader was listed at the key's creation")
                .isTrue();
        assertThat(key.writerLeftAt).as("the writer has kept its right").isEqualTo(KnownKey.NEVER);
        assertThat(key.channelProvenAt).as("a proven channel has no plain key").isEqualTo(KnownKey.NEVER);
        assertThat(!key.hasNoProof() || Set.of(reader).containsAll(key.holders.keySet()))
                .as("a key with no proof goes to one issue of credentials")
                .isTrue();
        assertThat((key.shape.isState() && !key.hasNoProof()) || key.readersSinceCreation.contains(reader))
                .as("the reader has had the right since the key's creation")
                .isTrue();
    }

    private void checkGrant(DeviceSecrets asker, LinkReply.Grant grant) {
        KnownKey key = keys.get(grant.keyId());
        checkMayHave(asker, key);
        ProofKeys given = KnownKey.proofKeysOf(grant);
        key.holders.put(asker, given);
        if (given.slot() > 0) {
            assertThat(key.slotOwners.computeIfAbsent(given.slot(), slot -> asker))
                    .as("a slot has one owner")
                    .isEqualTo(asker);
        } else if (key.restored && key.proof.slots() > 1 && key.slotOwners.containsValue(asker)) {
            reached.add(Milestone.NO_SLOT_UNDER_A_RESTORED_KEY);
        }
    }

    private void checkAge(KnownKey key, int ageSeconds) {
        key.delayMillis = Math.max(key.delayMillis, delayMillis);
        if (!key.isPlain()) {
            assertThat(ageSeconds).as("the gateway tells a key's true age").isEqualTo((now() - key.createdAt) / 1000);
        }
    }

    void checkRequestIsNew(byte[] request) throws BadFrameException {
        assertThat(usedOnce.add(RequestHeader.parse(request)))
                .as("a link nonce is new")
                .isTrue();
    }

    void checkSealing(Sent sent) throws BadFrameException {
        Envelope envelope = Envelope.parse(sent.frame());
        String frame = HexFormat.of().formatHex(sent.frame());
        assertThat(frameByNonce.computeIfAbsent(envelope.keyId() + "/" + envelope.counter(), nonce -> frame))
                .as("a key and nonce seal one message")
                .isEqualTo(frame);
        KnownKey key = keys.get(envelope.keyId());
        assertThat(key.firstHolderLeftAt).as("no former reader has the key").isGreaterThan(now() - lagMillis);
        if (lagMillis == 0) {
            assertThat(key.grant.suite().keyBits())
                    .as("the key suits the writer's level")
                    .isGreaterThanOrEqualTo(leastBits(key));
        }
    }

    void checkOpening(KnownKey key) {
        assertThat(key.writerLeftAt).as("the writer is not a former one").isGreaterThan(now() - lagMillis);
        assertThat(key.channelProvenAt).as("a proven channel has no plain key").isGreaterThan(now() - lagMillis);
    }

    private void checkCreation(DeviceSecrets writer, String topic, LinkReply.Grant grant) {
        assertThat(mayWrite(writer, topic)).as("the writer has the right").isTrue();
        assertThat(usedOnce.add(grant.keyId()) && usedOnce.add(grant.key().exposeHex()))
                .as("a key is new")
                .isTrue();
        KnownKey key = new KnownKey(grant, topic, channels.get(ChannelShape.of(topic)), writer, now());
        assertThat(key.isPlain())
                .as("no client talks a key down to another form")
                .isNotEqualTo(key.ruleAtCreation.proveWriter());
        assertThat(key.shape.addressed || !key.hasNoProof())
                .as("a key that several may read has a proof")
                .isTrue();
        credentials.values().stream().filter(reader -> mayRead(reader, topic)).forEach(key.readersSinceCreation::add);
        keys.put(grant.keyId(), key);
    }

    private int leastBits(KnownKey key) {
        int level = Math.max(
                level(key.writer.device()).ordinal(), key.ruleAtCreation.read().ordinal());
        return new int[] {0, 128, 128, 192, 256}[level];
    }

    private boolean isListed(DeviceSecrets who, Rule rule) {
        return rule.readers() == null || rule.readers().contains(enrolments.get(who.device()));
    }

    private boolean passes(DeviceSecrets who, AccessLevel least) {
        return least != null
                && who.equals(credentials.get(who.device()))
                && level(who.device()).compareTo(least) >= 0;
    }
}
