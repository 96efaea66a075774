package org.ubipri.prisec.spi.protocol;

import java.util.Optional;

/**
 * A sealed message whose header has been read. Nothing in it can be trusted until its tag has been checked. A receiver
 * that must not allocate keeps one, and lets it {@link #read} each message in turn.
 */
public final class Envelope {
    public static final int MAX_PAYLOAD_BYTES = 16 << 20;

    /** The longest header, tag and proof. */
    public static final int MAX_OVERHEAD_BYTES = 1 + 10 + 5 + 5 + 16 + 16 * Proof.MAX_SLOTS + Proof.SIGNATURE_BYTES;

    public static final int MAX_BYTES = MAX_PAYLOAD_BYTES + MAX_OVERHEAD_BYTES;

    private static final int SHORTEST_TAG_BYTES = 8;
    private static final byte[] NOTHING = new byte[0];

    private final WireReader header = new WireReader(NOTHING, 0);
    private byte[] frame = NOTHING;
    private int offset;
    private int length;
    private int headerBytes;
    private long keyId;
    private long counter;
    private long seconds;
    private MessageType type = MessageType.LIVE;
    private boolean proven;

    public static Envelope parse(byte[] frame) throws BadFrameException {
        return new Envelope().read(frame, 0, frame.length);
    }

    /** For a caller that need not know why a frame is no envelope. */
    public static Optional<Envelope> tryParse(byte[] frame) {
        try {
            return Optional.of(parse(frame));
        } catch (BadFrameException e) {
            return Optional.empty();
        }
    }

    /** Becomes the message in part of a buffer. If that is refused, it stays as it was. */
    public Envelope read(byte[] buffer, int offset, int length) throws BadFrameException {
        header.reset(buffer, offset, length);
        FrameType first = FrameType.of(length == 0 ? 0 : header.u8());
        MessageType type = MessageType.of(first);
        boolean proven = first == type.frameType(true);
        long keyId = header.var();
        long counter = header.counter();
        long seconds = proven ? header.counter() : 0;
        WireReader.require(header.remaining() >= SHORTEST_TAG_BYTES);
        this.frame = buffer;
        this.offset = offset;
        this.length = length;
        this.headerBytes = header.position() - offset;
        this.keyId = keyId;
        this.counter = counter;
        this.seconds = seconds;
        this.type = type;
        this.proven = proven;
        return this;
    }

    /** How far two clocks may disagree about an envelope's time. The share of the lease is for their drift. */
    public static long toleranceMillis(long leaseMillis) {
        return 5000 + leaseMillis / 100;
    }

    /** The buffer that holds it, which after {@link #parse} is the whole message. */
    byte[] frame() {
        return frame;
    }

    int offset() {
        return offset;
    }

    int length() {
        return length;
    }

    int headerBytes() {
        return headerBytes;
    }

    public long keyId() {
        return keyId;
    }

    public long counter() {
        return counter;
    }

    /** How old its key was when it was sealed. Only a proven envelope says so. */
    public long seconds() {
        return seconds;
    }

    public MessageType type() {
        return type;
    }

    /** Whether it has the form that a proven key gives. */
    public boolean isProven() {
        return proven;
    }

    /** Whether it is a retained value or a will. */
    public boolean retained() {
        return type != MessageType.LIVE;
    }
}
