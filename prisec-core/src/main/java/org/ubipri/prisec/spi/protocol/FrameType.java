package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.Reason;

/** What a frame's first byte says that it is. */
public enum FrameType {
    MESSAGE,
    RETAINED_MESSAGE,
    REQUEST,
    REPLY,
    HINT,
    SHARED_MESSAGE,
    PROVEN_MESSAGE,
    PROVEN_RETAINED_MESSAGE,
    PROVEN_WILL;

    private static final int FIRST = 0xB0;
    private static final int LAST_RESERVED = 0xBF;
    private static final FrameType[] KNOWN = values();

    public static FrameType of(byte[] frame) throws BadFrameException {
        return of(frame.length == 0 ? 0 : frame[0] & 0xff);
    }

    static FrameType of(int first) throws BadFrameException {
        if (first < FIRST || first > LAST_RESERVED) {
            throw new BadFrameException(Reason.NOT_SEALED);
        }
        if (first - FIRST >= KNOWN.length) {
            throw new BadFrameException(Reason.UNSUPPORTED_VERSION);
        }
        return KNOWN[first - FIRST];
    }

    int firstByte() {
        return FIRST + ordinal();
    }

    /** A writer that holds this type's first byte. */
    WireWriter begin() {
        return new WireWriter().u8(firstByte());
    }

    /** A reader placed after the first byte, which must be this type's. */
    WireReader expect(byte[] frame) throws BadFrameException {
        if (of(frame) != this) {
            throw new BadFrameException(Reason.MALFORMED);
        }
        return new WireReader(frame, 1);
    }
}
