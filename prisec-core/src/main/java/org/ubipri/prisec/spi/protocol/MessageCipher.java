package org.ubipri.prisec.spi.protocol;

import java.util.Arrays;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** Seals and opens envelopes under one key from the key service. The caller owns the counter. Not thread-safe. */
public final class MessageCipher {
    /** What publish and subscribe bind beside the topic: nothing. */
    public static final byte[] NO_BINDING = new byte[0];

    private final long keyId;
    private final FrameCipher cipher;
    private final ProofCipher proofs;
    private final boolean proven;
    private final boolean needsCheck;
    private final int proofBytes;

    /** For a plain key. */
    public MessageCipher(long keyId, Suite suite, KeyMaterial key) {
        this(keyId, suite, key, ProofKeys.PLAIN);
    }

    public MessageCipher(long keyId, Suite suite, KeyMaterial key, ProofKeys proofKeys) {
        this.keyId = keyId;
        this.cipher = new FrameCipher(suite, key);
        this.proofs = new ProofCipher(keyId, suite, proofKeys);
        this.proven = proofKeys.proof().isProven();
        this.needsCheck = proofKeys.needsCheck();
        this.proofBytes = proofKeys.proof().bytes(suite);
    }

    /** {@code seconds} is the key's age, which a plain envelope leaves out. */
    public byte[] seal(MessageType type, long counter, long seconds, String topic, byte[] binding, byte[] payload) {
        int headerBytes = begin(type, counter, seconds, topic, binding);
        byte[] frame = new byte[cipher.frameBytes(headerBytes, payload.length) + proofBytes];
        seal(headerBytes, payload, 0, payload.length, frame, 0);
        return frame;
    }

    /**
     * Seals a live message into the caller's buffer, which may be the payload's own. It allocates nothing for a topic in
     * ASCII, unless the proof needs a hash or a signature.
     *
     * @return the frame's length, at most {@link Envelope#MAX_OVERHEAD_BYTES} more than the payload's
     */
    public int seal(
            long counter,
            long seconds,
            String topic,
            byte[] binding,
            byte[] payload,
            int offset,
            int length,
            byte[] frame,
            int frameOffset) {
        return seal(
                begin(MessageType.LIVE, counter, seconds, topic, binding), payload, offset, length, frame, frameOffset);
    }

    /** Whether this reader can check no proof itself. It must then use {@link #checkFor} and {@link #openChecked}. */
    public boolean needsCheck() {
        return needsCheck;
    }

    /** Checks the form, the tag, and all that its holder can of the proof. */
    public byte[] open(Envelope envelope, String topic, byte[] binding) throws BadFrameException {
        byte[] payload = new byte[payloadBytes(envelope)];
        open(envelope, topic, binding, payload, 0);
        return payload;
    }

    /** Opens into the caller's buffer, which may be the frame's own, and returns the payload's length. */
    public int open(Envelope envelope, String topic, byte[] binding, byte[] payload, int offset)
            throws BadFrameException {
        if (needsCheck) {
            throw new IllegalStateException("only the gateway can check this key's proofs");
        }
        int length = payloadBytes(envelope);
        begin(envelope, topic, binding);
        if (proofBytes == 0) {
            decrypt(envelope, length, payload, offset);
        } else {
            openProven(envelope, length, payload, offset);
        }
        return length;
    }

    /** The question for the gateway. The tag is checked first, so that only a holder of the key can cause one. */
    public LinkRequest.Check checkFor(Envelope envelope, String topic, byte[] binding) throws BadFrameException {
        openChecked(envelope, topic, binding);
        return proofs.checkFor(envelope.counter(), envelope.frame(), setSubject(envelope));
    }

    /** For an envelope whose proof the gateway has confirmed. */
    public byte[] openChecked(Envelope envelope, String topic, byte[] binding) throws BadFrameException {
        byte[] payload = new byte[payloadBytes(envelope)];
        begin(envelope, topic, binding);
        decrypt(envelope, payload.length, payload, 0);
        return payload;
    }

    /** Whether the writer made this proof. It needs the origin. */
    public boolean confirms(LinkRequest.Check check) {
        return proofs.confirms(check);
    }

    private int seal(int headerBytes, byte[] payload, int offset, int length, byte[] frame, int frameOffset) {
        int end = frameOffset + cipher.seal(headerBytes, payload, offset, length, frame, frameOffset);
        if (proofBytes > 0) {
            int start = frameOffset + headerBytes;
            proofs.setSubject(cipher.associatedData(), frame, start, end - start);
            proofs.prove(cipher.nonce(), frame, end);
        }
        return end + proofBytes - frameOffset;
    }

    private void openProven(Envelope envelope, int length, byte[] payload, int offset) throws BadFrameException {
        int proofAt = setSubject(envelope);
        requireProof(proofs.tagsAreRight(cipher.nonce(), envelope.frame(), proofAt));
        if (!proofs.verifiesSignature()) {
            decrypt(envelope, length, payload, offset);
            return;
        }
        // The tag goes first here, so that an outsider's junk costs no verification.
        byte[] signature = proofs.signatureIn(envelope.frame(), proofAt);
        try {
            decrypt(envelope, length, payload, offset);
            requireProof(proofs.isSignature(signature));
        } catch (BadFrameException e) {
            Arrays.fill(payload, offset, offset + length, (byte) 0);
            throw new BadFrameException(Reason.BAD_PROOF);
        }
    }

    /** A frame of the other form is refused, or any holder of a proven key could leave the proof off. */
    private int payloadBytes(Envelope envelope) throws BadFrameException {
        requireProof(envelope.isProven() == proven);
        return cipher.bodyBytes(envelope.headerBytes(), envelope.length() - proofBytes);
    }

    /** Returns where the proof starts. */
    private int setSubject(Envelope envelope) {
        int start = envelope.offset() + envelope.headerBytes();
        int proofAt = envelope.offset() + envelope.length() - proofBytes;
        proofs.setSubject(cipher.associatedData(), envelope.frame(), start, proofAt - start);
        return proofAt;
    }

    private void decrypt(Envelope envelope, int length, byte[] payload, int offset) throws BadFrameException {
        cipher.open(envelope.frame(), envelope.offset() + envelope.headerBytes(), length, payload, offset);
    }

    private void begin(Envelope envelope, String topic, byte[] binding) {
        cipher.begin(keyId, envelope.counter())
                .bytes(envelope.frame(), envelope.offset(), envelope.headerBytes())
                .str(topic)
                .bytes(binding);
    }

    /** Returns the header's length. */
    private int begin(MessageType type, long counter, long seconds, String topic, byte[] binding) {
        WireWriter associatedData = cipher.begin(keyId, counter)
                .u8(type.frameType(proven).firstByte())
                .var(keyId)
                .counter(counter);
        if (proven) {
            associatedData.counter(seconds);
        }
        int headerBytes = associatedData.length();
        associatedData.str(topic).bytes(binding);
        return headerBytes;
    }

    private static void requireProof(boolean right) throws BadFrameException {
        if (!right) {
            throw new BadFrameException(Reason.BAD_PROOF);
        }
    }
}
