package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.RequestHeader;

/** Who may know what, worked out with no code of the key service's, and checked against every grant and message. */
final class Oracle {
    /** The longest lease in a history: a reader's on a command key. */
    static final long LEASE_MILLIS = 90_000;

    /** A channel is named for its kind. Its topics are NAME/WRITER, or commands/READER. Null admits any reader. */
    record Rule(AccessLevel write, AccessLevel read, Set<Enrolment> readers) {}

    /** A device from its enrolment to its deletion. A later one with the same id is another. */
    record Enrolment(String id, int serial) {}

    /** {@code standing} counts from {@code endsAt} on, and is null if there is none. */
    record Stay(AccessLevel level, long endsAt, AccessLevel standing) {}

    final Map<String, Rule> channels = new HashMap<>();
    final Map<String, Stay> stays = new HashMap<>();
    final Map<String, Enrolment> enrolments = new HashMap<>();
    final Map<String, String> owners = new HashMap<>();
    final Map<String, DeviceSecrets> credentials = new HashMap<>();

    private final LongSupplier clock;
    private final Map<Long, KnownKey> keys = new HashMap<>();
    private final Set<Object> usedOnce = new HashSet<>();
    private final Map<String, String> frameByNonce = new HashMap<>();

    private static final class KnownKey {
        String topic;
        Rule ruleAtCreation;
        DeviceSecrets writer;
        int keyBits;
        long writerLeftAt = Long.MAX_VALUE;
        long firstHolderLeftAt = Long.MAX_VALUE;
        final Set<DeviceSecrets> readersSinceCreation = new HashSet<>();
        final Set<DeviceSecrets> holders = new HashSet<>();
    }

    Oracle(LongSupplier clock) {
        this.clock = clock;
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
        Rule rule = channels.get(topic.split("/")[0]);
        return passes(who, rule == null ? null : rule.write())
                && (isCommand(topic) || topic.endsWith("/" + who.device()));
    }

    boolean mayRead(DeviceSecrets who, String topic) {
        Rule rule = channels.get(topic.split("/")[0]);
        return passes(who, rule == null ? null : rule.read())
                && isListed(who, rule)
                && (!isCommand(topic) || topic.endsWith("/" + who.device()));
    }

    /** Call after each change and each passing of time. */
    void noteWhoLeft() {
        long now = clock.getAsLong();
        for (KnownKey key : keys.values()) {
            key.readersSinceCreation.removeIf(reader -> !mayRead(reader, key.topic));
            if (key.holders.stream().anyMatch(holder -> !mayRead(holder, key.topic))) {
                key.firstHolderLeftAt = Math.min(key.firstHolderLeftAt, now);
            }
            if (!mayWrite(key.writer, key.topic)) {
                key.writerLeftAt = Math.min(key.writerLeftAt, now);
            }
        }
    }

    void checkAnswer(DeviceSecrets asker, byte[] request, byte[] reply) throws BadFrameException {
        RequestHeader header = RequestHeader.parse(request);
        LinkRequest asked = LinkRequest.parse(asker.linkCipher().openRequest(header, request));
        LinkReply answer = LinkReply.parse(asked, asker.linkCipher().openReply(header, reply));
        for (LinkReply part : answer instanceof LinkReply.Answers answers ? answers.parts() : List.of(answer)) {
            if (part instanceof LinkReply.Grant grant) {
                checkGrant(asker, asked, grant);
            }
        }
    }

    private void checkGrant(DeviceSecrets asker, LinkRequest asked, LinkReply.Grant grant) {
        if (asked instanceof LinkRequest.Write write) {
            checkCreation(asker, write.topic(), grant);
            return;
        }
        KnownKey key = keys.get(grant.keyId());
        assertThat(mayRead(asker, key.topic) && passes(asker, key.ruleAtCreation.read()))
                .as("the reader has the right")
                .isTrue();
        assertThat(isListed(asker, key.ruleAtCreation))
                .as("the reader was listed at the key's creation")
                .isTrue();
        assertThat(key.writerLeftAt).as("the writer has kept its right").isEqualTo(Long.MAX_VALUE);
        assertThat(key.topic.startsWith("state") || key.readersSinceCreation.contains(asker))
                .as("the reader has had the right since the key's creation")
                .isTrue();
        key.holders.add(asker);
    }

    void checkRequestIsNew(byte[] request) throws BadFrameException {
        assertThat(usedOnce.add(RequestHeader.parse(request)))
                .as("a link nonce is new")
                .isTrue();
    }

    /** {@code lag} is for how long clients may not yet have heard of a change. */
    void checkSealing(Sent sent, long lag) throws BadFrameException {
        Envelope envelope = Envelope.parse(sent.frame());
        String frame = HexFormat.of().formatHex(sent.frame());
        assertThat(frameByNonce.computeIfAbsent(envelope.keyId() + "/" + envelope.counter(), nonce -> frame))
                .as("a key and nonce seal one message")
                .isEqualTo(frame);
        KnownKey key = keys.get(envelope.keyId());
        assertThat(key.firstHolderLeftAt).as("no former reader has the key").isGreaterThan(clock.getAsLong() - lag);
        if (lag == 0) {
            assertThat(key.keyBits).as("the key suits the writer's level").isGreaterThanOrEqualTo(leastBits(key));
        }
    }

    void checkOpening(Sent sent, long lag) {
        assertThat(keys.get(sent.keyId()).writerLeftAt)
                .as("the writer is not a former one")
                .isGreaterThan(clock.getAsLong() - lag);
    }

    private void checkCreation(DeviceSecrets writer, String topic, LinkReply.Grant grant) {
        assertThat(mayWrite(writer, topic)).as("the writer has the right").isTrue();
        assertThat(usedOnce.add(grant.keyId()) && usedOnce.add(grant.key().exposeHex()))
                .as("a key is new")
                .isTrue();
        KnownKey key = new KnownKey();
        key.topic = topic;
        key.ruleAtCreation = channels.get(topic.split("/")[0]);
        key.writer = writer;
        key.keyBits = grant.suite().keyBits();
        credentials.values().stream().filter(reader -> mayRead(reader, topic)).forEach(key.readersSinceCreation::add);
        keys.put(grant.keyId(), key);
    }

    private int leastBits(KnownKey key) {
        int level = Math.max(
                level(key.writer.device()).ordinal(), key.ruleAtCreation.read().ordinal());
        return new int[] {0, 128, 128, 192, 256}[level];
    }

    boolean isListed(DeviceSecrets who, Rule rule) {
        return rule.readers() == null || rule.readers().contains(enrolments.get(who.device()));
    }

    private boolean passes(DeviceSecrets who, AccessLevel least) {
        return least != null
                && who.equals(credentials.get(who.device()))
                && level(who.device()).compareTo(least) >= 0;
    }

    static boolean isCommand(String topic) {
        return topic.startsWith("commands");
    }
}
