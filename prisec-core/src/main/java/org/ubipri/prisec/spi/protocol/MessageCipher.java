package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** Seals and opens envelopes under one key from the key service. The caller owns the counter. Not thread-safe. */
public final class MessageCipher {
    /** What publish and subscribe bind beside the topic: nothing. */
    public static final byte[] NO_BINDING = new byte[0];

    private final long keyId;
    private final FrameCipher cipher;

    public MessageCipher(long keyId, Suite suite, KeyMaterial key) {
        this.keyId = keyId;
        this.cipher = new FrameCipher(suite, key);
    }

    public byte[] seal(long counter, boolean retained, String topic, byte[] binding, byte[] payload) {
        int headerBytes = begin(counter, retained, topic, binding);
        byte[] frame = new byte[cipher.frameBytes(headerBytes, payload.length)];
        cipher.seal(headerBytes, payload, 0, payload.length, frame, 0);
        return frame;
    }

    /**
     * Seals into the caller's buffer, which may be the payload's own, and allocates nothing for a topic in ASCII.
     *
     * @return the frame's length, at most {@link Envelope#MAX_OVERHEAD_BYTES} more than the payload's
     */
    public int seal(
            long counter,
            boolean retained,
            String topic,
            byte[] binding,
            byte[] payload,
            int offset,
            int length,
            byte[] frame,
            int frameOffset) {
        return cipher.seal(begin(counter, retained, topic, binding), payload, offset, length, frame, frameOffset);
    }

    public byte[] open(Envelope envelope, String topic, byte[] binding) throws BadFrameException {
        byte[] payload = new byte[cipher.bodyBytes(envelope.headerBytes(), envelope.length())];
        open(envelope, topic, binding, payload, 0);
        return payload;
    }

    /** Opens into the caller's buffer, which may be the frame's own, and returns the payload's length. */
    public int open(Envelope envelope, String topic, byte[] binding, byte[] payload, int offset)
            throws BadFrameException {
        int headerBytes = envelope.headerBytes();
        int length = cipher.bodyBytes(headerBytes, envelope.length());
        cipher.begin(keyId, envelope.counter())
                .bytes(envelope.frame(), envelope.offset(), headerBytes)
                .str(topic)
                .bytes(binding);
        cipher.open(envelope.frame(), envelope.offset() + headerBytes, length, payload, offset);
        return length;
    }

    /** Returns the header's length. */
    private int begin(long counter, boolean retained, String topic, byte[] binding) {
        WireWriter associatedData = cipher.begin(keyId, counter);
        Envelope.writeHeader(associatedData, keyId, counter, retained);
        int headerBytes = associatedData.length();
        associatedData.str(topic).bytes(binding);
        return headerBytes;
    }
}
