package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.client.internal.Simulation.Sent;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageType;

/** Holds each message that a reader accepts against who really sealed it, and when. */
final class Deliveries {
    /** Five seconds and 1% of a lease. */
    static final long TOLERANCE_MILLIS = 5600;

    /** Ages are in whole seconds, which can make a message look one younger or two older. */
    private static final long YOUNGER_MILLIS = 1000;

    private static final long OLDER_MILLIS = 2000;

    private final Oracle oracle;

    // A replayed frame is the same array, so it equals only its first sending.
    private final Map<Sent, Sealing> genuine = new HashMap<>();
    private final Set<Sent> postdated = new HashSet<>();

    private final Map<Peer, Run> runs = new HashMap<>();
    private final Set<List<Object>> obeyed = new HashSet<>();

    private record Sealing(KnownKey key, MessageType type, long counter, long at) {}

    private record Handled(Sent sent, Message message, Reason refusal) {}

    /** One client process. */
    private static final class Run {
        final List<Handled> unchecked = new ArrayList<>();
        final Set<Sealing> accepted = new HashSet<>();
        final Map<List<Object>, Sealing> last = new HashMap<>();
        final Map<List<Object>, Sealing> newest = new HashMap<>();
        final Set<String> topicsWithAWill = new HashSet<>();
        long subscribedAt;
    }

    Deliveries(Oracle oracle) {
        this.oracle = oracle;
    }

    /** For a client that is about to subscribe. */
    Peer watch(Peer reader) {
        Run run = new Run();
        run.subscribedAt = oracle.now();
        runs.put(reader, run);
        // Nothing is asserted here, since the client would catch the error.
        reader.onHandled = sent -> {
            reader.rejections.removeIf(Rejection::isOfSubscription);
            run.unchecked.add(new Handled(
                    sent,
                    reader.messages.isEmpty() ? null : reader.messages.remove(0),
                    reader.rejections.isEmpty()
                            ? null
                            : reader.rejections.remove(0).reason()));
        };
        return reader;
    }

    /** Its writer has given it a time in the future, so no rule of time says anything about it. */
    void notePostdated(Sent sent) {
        postdated.add(sent);
    }

    void noteSealing(Sent sent) throws BadFrameException {
        Envelope envelope = Envelope.parse(sent.frame());
        KnownKey key = oracle.keys.get(envelope.keyId());
        genuine.put(sent, new Sealing(key, envelope.type(), envelope.counter(), oracle.now()));
    }

    boolean hasAccepted(Peer reader, Sent sent) {
        return runs.get(reader).accepted.contains(genuine.get(sent));
    }

    /** Checks what the reader has handled since the last call. */
    void check(Peer reader) {
        Run run = runs.get(reader);
        for (Handled handled : run.unchecked) {
            assertThat(handled.message() == null)
                    .as("each message is delivered or reported")
                    .isNotEqualTo(handled.refusal() == null);
            if (handled.message() == null) {
                checkRefusal(reader, handled.sent(), handled.refusal());
            } else {
                checkAccepted(reader, handled.sent(), handled.message());
            }
        }
        run.unchecked.clear();
        assertThat(reader.messages).as("each message is acknowledged").isEmpty();
    }

    private void checkRefusal(Peer reader, Sent sent, Reason refusal) {
        assertThat(refusal).as("a passing condition discards no message").isNotIn(Reason.BUSY, Reason.UNREACHABLE);
        KnownKey key = oracle.keys.get(sent.keyId());
        Sealing sealing = genuine.get(sent);
        if (sealing != null) {
            assertThat(refusal).as("a writer's own proof is right").isNotEqualTo(Reason.BAD_PROOF);
            if (refusal == Reason.TOO_OLD && !key.isPlain()) {
                noteRefusalForAge(runs.get(reader), sealing);
            }
        } else if (key != null && key.channelProvenAt != KnownKey.NEVER && refusal == Reason.REVOKED) {
            oracle.reached.add(Milestone.FORGERY_REFUSED_ONCE_THE_CHANNEL_IS_PROVEN);
        } else if (key != null && !key.proof.isEmpty() && refusal == Reason.BAD_PROOF) {
            oracle.reached.add(
                    switch (meansOf(reader, key)) {
                        case OPENED_BY_SIGNATURE -> Milestone.FORGERY_REFUSED_BY_SIGNATURE;
                        case OPENED_BY_CHECK -> Milestone.FORGERY_REFUSED_BY_CHECK;
                        default -> Milestone.FORGERY_REFUSED_BY_TAG;
                    });
        }
    }

    private void checkAccepted(Peer reader, Sent sent, Message message) {
        KnownKey key = oracle.keys.get(sent.keyId());
        Sealing sealing = genuine.get(sent);
        assertThat(sealing != null || key.isPlain())
                .as("a reader accepts only what the writer sealed")
                .isTrue();
        assertThat(message.writerProven())
                .as("a message tells whether it is proven")
                .isNotEqualTo(key.isPlain());
        assertThat(List.of(message.writer(), message.topic())).containsExactly(key.writer.device(), key.topic);
        oracle.checkOpening(key);
        if (sealing == null) {
            oracle.reached.add(Milestone.FORGED_UNDER_A_PLAIN_KEY);
            return;
        }
        Run run = runs.get(reader);
        assertThat(run.accepted.add(sealing) || message.retained())
                .as("a message is opened once in a run")
                .isTrue();
        assertThat(obeyed.add(List.of(reader.device(), sealing)) || key.shape != ChannelShape.COMMANDS)
                .as("a command is obeyed once")
                .isTrue();
        oracle.reached.add(meansOf(reader, key));
        if (postdated.contains(sent)) {
            run.last.put(List.of(key.topic, sealing.type()), sealing);
            oracle.reached.add(Milestone.OPENED_A_POSTDATED_VALUE);
        } else if (!key.isPlain()) {
            checkTime(run, sealing, message.sealedAt().orElseThrow().toEpochMilli());
        }
    }

    private void checkTime(Run run, Sealing sealing, long date) {
        KnownKey key = sealing.key();
        assertThat(date)
                .as("a message's date is true")
                .isBetween(sealing.at() - OLDER_MILLIS - YOUNGER_MILLIS - key.delayMillis, sealing.at());
        long seemsSealedBy = sealing.at() + YOUNGER_MILLIS + TOLERANCE_MILLIS;
        if (key.shape == ChannelShape.COMMANDS) {
            assertThat(oracle.now() - seemsSealedBy)
                    .as("no command is older than its lease")
                    .isLessThanOrEqualTo(key.shape.leaseSeconds() * 1000L);
        }
        if (sealing.type() == MessageType.LIVE) {
            assertThat(seemsSealedBy)
                    .as("no event is from before the subscription")
                    .isGreaterThanOrEqualTo(run.subscribedAt);
        } else {
            checkOrder(run, sealing, seemsSealedBy);
        }
    }

    private void checkOrder(Run run, Sealing sealing, long seemsSealedBy) {
        String topic = sealing.key().topic;
        List<Object> stream = List.of(topic, sealing.type());
        Sealing last = run.last.put(stream, sealing);
        if (last != null && last.key().equals(sealing.key())) {
            assertThat(sealing.counter())
                    .as("no counter of a value or will goes back")
                    .isGreaterThanOrEqualTo(last.counter());
        }
        Sealing newest = run.newest.merge(stream, sealing, (one, other) -> one.at() > other.at() ? one : other);
        assertThat(seemsSealedBy)
                .as("no value or will is older than one accepted before")
                .isGreaterThanOrEqualTo(newest.at() - OLDER_MILLIS - 2 * newest.key().delayMillis);
        if (sealing.type() == MessageType.WILL) {
            run.topicsWithAWill.add(topic);
            oracle.reached.add(Milestone.OPENED_A_WILL);
        } else {
            assertThat(run.topicsWithAWill.remove(topic) && sealing.equals(last))
                    .as("no value comes again after a will")
                    .isFalse();
        }
    }

    private static Milestone meansOf(Peer reader, KnownKey key) {
        if (key.proof.isEmpty()) {
            return key.isPlain() ? Milestone.OPENED_PLAIN : Milestone.OPENED_BY_THE_ONE_READER;
        }
        if (key.holders.get(reader.secrets).slot() > 0) {
            return Milestone.OPENED_BY_TAG;
        }
        return key.proof.isSigned() ? Milestone.OPENED_BY_SIGNATURE : Milestone.OPENED_BY_CHECK;
    }

    /** A replay window gives the same reason, so a live message counts only if its time is the cause. */
    private void noteRefusalForAge(Run run, Sealing sealing) {
        if (sealing.type() != MessageType.LIVE) {
            boolean will = sealing.type() == MessageType.WILL;
            oracle.reached.add(will ? Milestone.OLD_WILL_REFUSED : Milestone.OLD_VALUE_REFUSED);
        } else if (sealing.at() < run.subscribedAt) {
            oracle.reached.add(Milestone.OLD_EVENT_REFUSED);
        } else if (!run.accepted.contains(sealing)
                && oracle.now() - sealing.at() > ChannelShape.COMMANDS.leaseSeconds() * 1000L) {
            oracle.reached.add(Milestone.OLD_COMMAND_REFUSED);
        }
    }
}
