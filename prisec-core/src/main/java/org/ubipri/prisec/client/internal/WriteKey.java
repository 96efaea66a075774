package org.ubipri.prisec.client.internal;

import org.ubipri.prisec.access.internal.ChannelKind;
import org.ubipri.prisec.envelope.internal.KeyWear;

/** A key that only this client seals with, beside its counter. They live and die together, so no nonce repeats. */
final class WriteKey {
    final LeasedKey lease;
    private final KeyWear wear = new KeyWear();

    WriteKey(LeasedKey lease) {
        this.lease = lease;
    }

    boolean isCommandKey() {
        return lease.kind == ChannelKind.COMMANDS;
    }

    boolean isWithdrawn() {
        return lease.isRetired() || lease.refusal() != null;
    }

    /** Whether the writer needs another. No renewal extends a command key. */
    boolean isSpent() {
        return isWithdrawn() || wear.isWornOut() || (isCommandKey() && lease.hasEnded());
    }

    boolean fits(String topic, int payloadBytes) {
        return payloadBytes <= lease.suite.maxPayloadBytes() && lease.scope.matches(topic);
    }

    byte[] seal(String topic, byte[] binding, byte[] payload, boolean retained) {
        return lease.cipher.seal(wear.takeCounter(payload.length), retained, topic, binding, payload);
    }
}
