package org.ubipri.prisec.selection.internal.bench;

import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.suite.Suite;

/** Seals and opens under one throwaway key, by the same calls as real messages. */
final class Workload {
    /** With the header, this topic makes the 16 bytes of associated data that the PRISEC paper used. */
    private static final String TOPIC = "bench/run";

    private static final long KEY_ID = 1;

    /** From here on every counter takes four bytes. */
    private static final long FIRST_COUNTER = 1 << 21;

    private final Suite suite;
    private final KeyMaterial key;
    private final MessageCipher cipher;
    private long counter = FIRST_COUNTER;

    Workload(Suite suite) {
        this.suite = suite;
        key = KeyMaterial.random(suite.keyBits());
        cipher = new MessageCipher(KEY_ID, suite, key);
    }

    byte[] seal(byte[] payload) {
        return cipher.seal(counter++, false, TOPIC, MessageCipher.NO_BINDING, payload);
    }

    /** Some ciphers prepare their key at the first message, so set-up cannot be timed without one. */
    byte[] setUpAndSeal(byte[] payload) {
        return new MessageCipher(KEY_ID, suite, key).seal(counter++, false, TOPIC, MessageCipher.NO_BINDING, payload);
    }

    byte[] open(byte[] frame) {
        try {
            return cipher.open(Envelope.parse(frame), TOPIC, MessageCipher.NO_BINDING);
        } catch (BadFrameException e) {
            throw new IllegalStateException(suite + " cannot open what it sealed; run prisec selftest", e);
        }
    }
}
