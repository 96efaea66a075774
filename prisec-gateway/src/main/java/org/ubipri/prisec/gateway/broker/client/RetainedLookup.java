package org.ubipri.prisec.gateway.broker.client;

import java.util.Arrays;
import org.ubipri.prisec.spi.protocol.Envelope;

/** Asks a broker over MQTT what it retains on a topic. Thread-safe. */
interface RetainedLookup {
    /** As {@code Broker.retainedHead}. */
    byte[] head(String topic);

    void close();

    static byte[] headOf(byte[] payload) {
        return Arrays.copyOf(payload, Math.min(Envelope.MAX_OVERHEAD_BYTES, payload.length));
    }
}
