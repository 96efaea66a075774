package org.ubipri.prisec.shared;

import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.KeyUsage;
import org.ubipri.prisec.spi.protocol.SharedCipher;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/** Seals messages under a {@link SharedSecret}. It makes its own nonces, and changes key before one wears out. Thread-safe. */
public final class Sealer {
    /** No envelope is more than this many bytes longer than its payload. */
    public static final int MAX_OVERHEAD_BYTES = SharedCipher.MAX_OVERHEAD_BYTES;

    private final KeyMaterial secret;
    private final Suite suite;
    private SharedCipher cipher;
    private KeyUsage usage = new KeyUsage();

    Sealer(KeyMaterial secret, Suite suite) {
        this.secret = secret;
        this.suite = suite;
        this.cipher = SharedCipher.withNewSalt(secret, suite);
    }

    /**
     * Returns an envelope that opens under this topic alone.
     *
     * @param topic an MQTT topic, or a CoAP path without its leading slash
     * @throws InvalidInputException if the topic is empty, too long or has a wildcard
     * @throws PrisecException if the payload is over 16 MiB, or over 65,535 bytes in a CCM suite
     */
    public synchronized byte[] seal(String topic, byte[] payload) {
        long counter = takeCounter(topic, payload.length);
        return cipher.seal(counter, topic, payload);
    }

    /**
     * As {@link #seal(String, byte[])}, into your buffer, which may be the payload's own. For a topic in ASCII it
     * allocates nothing on the fast path, which needs a JVM option. Off it, AES-GCM and long SPECK128-GCM messages may.
     *
     * @return the envelope's length
     * @throws IndexOutOfBoundsException if either range does not fit its array
     */
    public synchronized int seal(
            String topic, byte[] payload, int offset, int length, byte[] envelope, int envelopeOffset) {
        long counter = takeCounter(topic, Math.max(0, length));
        return cipher.seal(counter, topic, payload, offset, length, envelope, envelopeOffset);
    }

    /** Replaces the cipher first if its key has reached its limit. */
    private long takeCounter(String topic, int payloadBytes) {
        TopicFilter.checkTopic(topic);
        int limit = Math.min(suite.maxPayloadBytes(), Envelope.MAX_PAYLOAD_BYTES);
        if (payloadBytes > limit) {
            throw new PrisecException(
                    Reason.TOO_LARGE,
                    "the payload has " + payloadBytes + " bytes, and the limit in " + suite + " is " + limit);
        }
        if (usage.isWornOut()) {
            cipher = SharedCipher.withNewSalt(secret, suite);
            usage = new KeyUsage();
        }
        return usage.takeCounter(payloadBytes);
    }
}
