package org.ubipri.prisec.client.internal.keys;

import org.ubipri.prisec.spi.protocol.KeyUsage;
import org.ubipri.prisec.spi.protocol.MessageType;

/** A key that only this client seals with, beside its counter. They live and die together, so no nonce repeats. */
public final class WriteKey {
    public final LeasedKey lease;
    private final KeyUsage usage = new KeyUsage();

    WriteKey(LeasedKey lease) {
        this.lease = lease;
    }

    public boolean isWithdrawn() {
        return lease.isRetired() || lease.refusal() != null;
    }

    /** Whether the writer needs another. No renewal extends a command key. */
    boolean isSpent() {
        return isWithdrawn() || usage.isWornOut() || (lease.isCommandKey() && lease.hasEnded());
    }

    boolean fits(String topic, int payloadBytes) {
        return payloadBytes <= lease.suite.maxPayloadBytes() && lease.scope.matches(topic);
    }

    public byte[] seal(MessageType type, String topic, byte[] binding, byte[] payload) {
        return lease.seal(type, usage.takeCounter(payload.length), topic, binding, payload);
    }
}
