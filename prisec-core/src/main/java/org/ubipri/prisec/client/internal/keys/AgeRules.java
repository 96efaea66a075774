package org.ubipri.prisec.client.internal.keys;

import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;

/** Refuses proven messages that are too old. A plain message does not say when it was sealed, and always passes. */
public final class AgeRules {
    /** In place of the time of a subscription, where messages from before it are expected. */
    public static final long ANY_AGE = Long.MIN_VALUE;

    private final RetainedMarks marks = new RetainedMarks();

    /** The latest that a message can have been sealed, as far as its header and its arrival tell. */
    public static long sealedBy(LeasedKey key, Envelope envelope, long arrivedAt) {
        return envelope.isProven()
                ? Math.min(arrivedAt, key.age.timeOf(envelope.seconds()) + key.toleranceMillis())
                : arrivedAt;
    }

    /** For a message whose proof and tag were right. It is false while the gateway has to be asked first. */
    public boolean admit(LeasedKey key, Envelope envelope, String topic, long arrivedAt, long subscribedAt)
            throws BadFrameException {
        if (!envelope.isProven()) {
            return true;
        }
        long sealedBy = sealedBy(key, envelope, arrivedAt);
        long delay = key.isCommandKey() ? arrivedAt - sealedBy : 0;
        boolean tooOld = envelope.retained()
                ? marks.isOutdated(topic, markOf(key, envelope, arrivedAt), key.toleranceMillis())
                : sealedBy < Math.min(subscribedAt, arrivedAt) || delay > key.channelLeaseMillis();
        boolean undecided =
                tooOld ? key.age.isInDoubt() : delay > LeasedKey.SHORTEST_LEASE_MILLIS && !key.knowsChannelLease();
        if (undecided) {
            key.renewSoon();
        } else if (tooOld) {
            throw new BadFrameException(Reason.TOO_OLD);
        }
        return !undecided;
    }

    /** For a retained value or a will that has passed every check. */
    public void recordRetained(LeasedKey key, Envelope envelope, String topic, long arrivedAt) {
        if (envelope.isProven()) {
            marks.add(topic, markOf(key, envelope, arrivedAt));
        }
    }

    /** A time in the future counts as now, or one writer could shut the others out of a topic. */
    private static RetainedMarks.Mark markOf(LeasedKey key, Envelope envelope, long arrivedAt) {
        long sealedAt = Math.min(arrivedAt, key.age.timeOf(envelope.seconds()));
        return new RetainedMarks.Mark(envelope.type(), key.fingerprint, envelope.counter(), sealedAt, false);
    }
}
