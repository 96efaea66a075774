package org.ubipri.prisec.spi.protocol;

/** Who sent a request on the link, and the run and sequence that are its nonce. */
public record RequestHeader(long deviceNumber, long run, long sequence) {
    /** Several times the longest request, so that fields can be appended. Nothing larger is worth authenticating. */
    public static final int MAX_FRAME_BYTES = 4096;

    /** What a link frame should stay within over CoAP, where it goes as one datagram. */
    public static final int DATAGRAM_FRAME_BYTES = 1024;

    /** The most that the header and the tag add to the body of a request or a reply. */
    public static final int MAX_OVERHEAD_BYTES = 1 + 10 + 10 + 5 + 16;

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
