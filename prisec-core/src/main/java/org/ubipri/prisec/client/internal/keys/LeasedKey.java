package org.ubipri.prisec.client.internal.keys;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.KeyFingerprint;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * A key that the service has granted, and its lease. When there is cause to doubt the key, it is held back until a
 * renewal is answered or the service proves to be down, so that a change of access takes effect with the next message.
 */
public final class LeasedKey {
    /** The shortest lease that a channel can have. */
    public static final long SHORTEST_LEASE_MILLIS = 1000;

    private static final long RENEWAL_SPACING_MILLIS = 1000;

    public final long id;
    final long fingerprint;
    public final Suite suite;
    public final ChannelKind kind;
    public final TopicFilter scope;
    public final String writer;
    final MessageCipher cipher;
    public final boolean proven;
    final KeyAge age = new KeyAge();

    private final LinkClient link;
    private final IntSupplier battery;
    private final long madeAt;
    private long confirmedAt;
    private long leaseMillis;
    private long usedAt = Long.MIN_VALUE;
    private long renewedAt = Long.MIN_VALUE;
    private long renewsAt;
    private volatile long endsAt;
    private volatile long invalidations;
    private long channelLeaseMillis = Long.MAX_VALUE;
    private boolean retired;
    private @Nullable Reason refusal;

    private LinkClient.@Nullable Call renewal;
    private long nextRenewalAt = Long.MIN_VALUE;
    private boolean held;
    private boolean renewAgain;
    private boolean holdThroughNextRenewal;

    LeasedKey(LinkReply.Grant grant, TopicFilter scope, long sentAt, LinkClient link, IntSupplier battery) {
        this.id = grant.keyId();
        this.fingerprint = KeyFingerprint.of(grant.key());
        this.suite = grant.suite();
        this.kind = grant.kind();
        this.scope = scope;
        this.writer = grant.writer();
        this.cipher = grant.cipher();
        this.link = link;
        this.battery = battery;
        LinkReply.Proving proving = requireNonNull(grant.proving());
        this.proven = proving.keys().proof().isProven();
        this.madeAt = proving.madeAt();
        extend(grant.lease(), proving.ageSeconds(), sentAt);
        if (age.isInDoubt()) {
            confirm();
        }
    }

    /** Whether it can be used at this moment. A call counts as use, so it starts a renewal that is due. */
    public boolean isReady() {
        usedAt = link.now();
        renewIfDue();
        return refusal == null && !hasEnded() && (!held || link.isSilent());
    }

    void renewIfDue() {
        if (link.now() >= renewsAt) {
            renewSoon();
        }
    }

    public void renewSoon() {
        if (refusal == null && renewal == null) {
            renewAt(nextRenewalAt);
        }
    }

    /** Joins another key's renewal, if this one is in use and will soon be due. From then on they share a BATCH. */
    void renewEarly() {
        long quarter = leaseMillis / 4;
        if (!isCommandKey() && usedAt > link.now() - quarter && link.now() >= confirmedAt + quarter) {
            renewSoon();
        }
    }

    long renewsAt() {
        return renewsAt;
    }

    /** Checks the scope, the proof and the tag. It is null while the gateway checks the proof. */
    byte @Nullable [] open(Envelope envelope, String topic, byte[] binding, ProofCheck check) throws BadFrameException {
        if (!covers(topic)) {
            throw new BadFrameException(Reason.WRONG_TOPIC);
        }
        if (!cipher.needsCheck()) {
            return cipher.open(envelope, topic, binding);
        }
        check.start(link, cipher, envelope, topic, binding);
        return check.hasPassed() ? cipher.openChecked(envelope, topic, binding) : null;
    }

    /** Sends what a message further back in the queue will wait for, so that the requests share a BATCH. */
    void prepareFor(Envelope envelope, String topic, ProofCheck check) {
        renewIfDue();
        if (cipher.needsCheck() && covers(topic)) {
            check.start(link, cipher, envelope, topic, MessageCipher.NO_BINDING);
        }
    }

    byte[] seal(MessageType type, long counter, String topic, byte[] binding, byte[] payload) {
        return cipher.seal(type, counter, proven ? age.secondsAt(link.now()) : 0, topic, binding, payload);
    }

    public Optional<Instant> dateOf(Envelope envelope) {
        return proven ? Optional.of(Instant.ofEpochSecond(madeAt + envelope.seconds())) : Optional.empty();
    }

    long toleranceMillis() {
        return Envelope.toleranceMillis(leaseMillis);
    }

    public boolean knowsChannelLease() {
        return channelLeaseMillis != Long.MAX_VALUE;
    }

    public boolean isCommandKey() {
        return kind == ChannelKind.COMMANDS;
    }

    public long confirmedAt() {
        return confirmedAt;
    }

    public boolean hasEnded() {
        return link.now() >= endsAt;
    }

    public boolean endedBefore(long time) {
        return endsAt < time;
    }

    /** Changes with each cause to doubt the key. Any thread may ask this, and {@link #endedBefore}. */
    public long invalidations() {
        return invalidations;
    }

    /** The channel's lease time. It is unlimited until the reply to a renewal has given it. */
    public long channelLeaseMillis() {
        return channelLeaseMillis;
    }

    public boolean isRenewing() {
        return renewal != null;
    }

    public boolean isHeld() {
        return held;
    }

    public boolean wasJustRenewed() {
        return renewedAt > link.now() - RENEWAL_SPACING_MILLIS;
    }

    boolean isRetired() {
        return retired;
    }

    /** Why its last renewal was refused, which is final. */
    @Nullable
    public Reason refusal() {
        return refusal;
    }

    public boolean wasConfirmedSince(long time) {
        return confirmedAt >= time;
    }

    void onHint() {
        if (refusal != null) {
            return;
        }
        requireRevalidation();
        if (renewal == null) {
            renewAt(nextRenewalAt);
        } else if (renewal.wasSent()) {
            // That answer may be from before the change. A hold is not prolonged, or a stream of hints could stop the
            // key.
            renewAgain = true;
            holdThroughNextRenewal |= !held;
        }
        held = true;
    }

    /** Hints may have been missed. The renewal waits for the key's next use, as most keys will have none. */
    void onReconnect() {
        requireRevalidation();
        renewsAt = Long.MIN_VALUE;
        held = refusal == null;
    }

    /** Asks the service at once, and holds the key until it answers. */
    public void confirm() {
        if (refusal == null) {
            release();
            renewAt(link.now());
            held = true;
        }
    }

    /** For a key that is being dropped. */
    void release() {
        if (renewal != null) {
            renewal.cancel();
            renewal = null;
        }
        held = false;
    }

    /** For a key that is granted again after a refused renewal, so that grants and renewals cannot loop. */
    void followOn(LeasedKey earlier) {
        renewedAt = earlier.renewedAt;
        nextRenewalAt = Math.max(nextRenewalAt, earlier.nextRenewalAt);
        channelLeaseMillis = earlier.channelLeaseMillis;
    }

    /** For a key whose id now names another. */
    void supersede() {
        release();
        refuse(Reason.UNKNOWN_KEY);
    }

    private boolean covers(String topic) {
        return scope.matches(topic) && TopicFilter.isTopic(topic);
    }

    private void refuse(Reason reason) {
        refusal = reason;
        requireRevalidation();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // only the session's thread writes it
    private void requireRevalidation() {
        invalidations++;
    }

    private void renewAt(long notBefore) {
        nextRenewalAt = Math.max(notBefore, link.now()) + RENEWAL_SPACING_MILLIS;
        renewal = link.askAt(notBefore, new LinkRequest.Renew(id, battery.getAsInt()), this::onRenewal);
    }

    private void onRenewal(LinkReply reply, long sentAt) {
        renewal = null;
        renewedAt = link.now();
        if (reply instanceof LinkReply.Renewal renewed) {
            onRenewed(renewed, sentAt);
        } else if (reply instanceof LinkReply.Refused refused && refused.reason() != Reason.BUSY) {
            refuse(refused.reason());
        } else {
            renewAgain = true;
        }
        held = refusal == null && holdThroughNextRenewal;
        if (refusal == null && renewAgain) {
            renewAt(nextRenewalAt);
        }
        renewAgain = false;
        holdThroughNextRenewal = false;
    }

    private void onRenewed(LinkReply.Renewal renewed, long sentAt) {
        LinkReply.Terms terms = renewed.terms();
        if (terms != null && terms.keyCheck() != KeyFingerprint.check(fingerprint)) {
            refuse(Reason.UNKNOWN_KEY);
            return;
        }
        if (terms != null) {
            channelLeaseMillis = terms.channelLeaseSeconds() * 1000L;
        }
        extend(renewed.lease(), renewed.ageSeconds(), sentAt);
        renewAgain |= age.isInDoubt();
        holdThroughNextRenewal |= age.isInDoubt();
    }

    private void extend(LinkReply.Lease lease, int ageSeconds, long sentAt) {
        retired |= lease.retired();
        confirmedAt = sentAt;
        leaseMillis = lease.seconds() * 1000L;
        renewsAt = sentAt + leaseMillis / 2;
        endsAt = sentAt + leaseMillis;
        if (proven) {
            age.onAnswer(ageSeconds, sentAt, link.now(), toleranceMillis());
        }
    }
}
