package org.ubipri.prisec.keys.spi.store;

import org.ubipri.prisec.spi.protocol.Envelope;

/** An envelope's key and counter, which put it in order among those of its key. */
public record Position(long keyId, long counter) {
    public static Position of(Envelope envelope) {
        return new Position(envelope.keyId(), envelope.counter());
    }
}
