package org.ubipri.prisec.spi.protocol;

/** What an envelope is for. A plain envelope does not tell a will from a retained value. */
public enum MessageType {
    LIVE(FrameType.MESSAGE, FrameType.PROVEN_MESSAGE),
    RETAINED(FrameType.RETAINED_MESSAGE, FrameType.PROVEN_RETAINED_MESSAGE),
    WILL(FrameType.RETAINED_MESSAGE, FrameType.PROVEN_WILL);

    private final FrameType plain;
    private final FrameType proven;

    MessageType(FrameType plain, FrameType proven) {
        this.plain = plain;
        this.proven = proven;
    }

    static MessageType of(FrameType frame) throws BadFrameException {
        if (frame == LIVE.plain || frame == LIVE.proven) {
            return LIVE;
        }
        if (frame == RETAINED.plain || frame == RETAINED.proven) {
            return RETAINED;
        }
        WireReader.require(frame == WILL.proven);
        return WILL;
    }

    FrameType frameType(boolean isProven) {
        return isProven ? proven : plain;
    }
}
