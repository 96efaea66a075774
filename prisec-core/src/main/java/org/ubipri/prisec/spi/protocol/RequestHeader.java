package org.ubipri.prisec.spi.protocol;

/** Who sent a request on the link, and the run and sequence that are its nonce. */
public record RequestHeader(long deviceNumber, long run, long sequence) {
    /** Several times the longest request, so that fields can be appended. Nothing larger is worth authenticating. */
    public static final int MAX_FRAME_BYTES = 4096;

    public static RequestHeader parse(byte[] frame) throws BadFrameException {
        WireReader in = FrameType.REQUEST.expect(frame);
        return new RequestHeader(in.var(), in.var(), in.counter());
    }

    byte[] encode() {
        return FrameType.REQUEST
                .begin()
                .var(deviceNumber)
                .var(run)
                .counter(sequence)
                .toBytes();
    }
}
