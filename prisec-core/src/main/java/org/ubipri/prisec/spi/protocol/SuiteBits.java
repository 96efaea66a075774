package org.ubipri.prisec.spi.protocol;

/**
 * What a WRITE, READ or LISTEN says of its client's suites. Bit (id - 1) stands for a suite.
 *
 * @param available 0 declares nothing
 * @param slow those that it has only for devices with no better
 */
public record SuiteBits(long available, long slow) {
    public static final SuiteBits NOT_DECLARED = new SuiteBits(0, 0);

    /** A request may end before either field. */
    static SuiteBits read(WireReader in) throws BadFrameException {
        return new SuiteBits(in.remaining() == 0 ? 0 : in.var(), in.remaining() == 0 ? 0 : in.var());
    }

    void write(WireWriter out) {
        if (available != 0 || slow != 0) {
            out.var(available);
        }
        if (slow != 0) {
            out.var(slow);
        }
    }
}
