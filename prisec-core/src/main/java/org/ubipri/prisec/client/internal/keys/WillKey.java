package org.ubipri.prisec.client.internal.keys;

import org.jspecify.annotations.Nullable;

/** Keeps renewing the key of the will that the broker holds, and says when the will must be sealed again. */
public final class WillKey {
    /** Anyone can forge a hint, so hints must not cause attempts without limit. */
    private static final long ATTEMPT_SPACING_MILLIS = 250;

    private final LinkClient link;
    private Runnable outdated = () -> {};
    private @Nullable WriteKey key;
    private @Nullable String topic;
    private boolean rightsChanged;
    private long nextAttemptAt = Long.MIN_VALUE;

    public WillKey(LinkClient link) {
        this.link = link;
    }

    /** The will is about to be sealed. Until that succeeds, each change of rights causes another attempt. */
    public void onSealing(Runnable whenOutdated) {
        outdated = whenOutdated;
        key = null;
        rightsChanged = false;
    }

    public void onSealed(WriteKey sealedUnder, String willTopic) {
        topic = willTopic;
        key = sealedUnder;
        rightsChanged = false;
    }

    public boolean isOn(String other) {
        return other.equals(topic);
    }

    public void onHint(long keyId) {
        if (key != null && key.lease.id == keyId) {
            key.lease.onHint();
        }
    }

    public void onRightsChanged() {
        rightsChanged = key == null;
    }

    public void onReconnect() {
        onRightsChanged();
        if (key != null) {
            key.lease.onReconnect();
        }
    }

    public long nextDueAt() {
        if (key != null) {
            return key.lease.renewsAt() > link.now() ? key.lease.renewsAt() : Long.MAX_VALUE;
        }
        return rightsChanged ? nextAttemptAt : Long.MAX_VALUE;
    }

    /** A retired key will be destroyed, and may be in a suite that a new reader lacks. */
    public void pump() {
        if (key != null && !key.isWithdrawn()) {
            key.lease.renewIfDue();
        } else if (key != null || (rightsChanged && link.now() >= nextAttemptAt)) {
            key = null;
            rightsChanged = false;
            nextAttemptAt = link.now() + ATTEMPT_SPACING_MILLIS;
            outdated.run();
        }
    }
}
