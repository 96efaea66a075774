package org.ubipri.prisec.spi.protocol;

/**
 * What a WRITE, READ or LISTEN says of its client's ciphers.
 *
 * @param suiteBits bit (id - 1) for each suite that it has; 0 declares nothing
 */
public record Declaration(long suiteBits, Implementation implementation) {
    public static final Declaration NONE = new Declaration(0, Implementation.UNKNOWN);

    /** A request may end before either field. */
    static Declaration read(WireReader in) throws BadFrameException {
        return new Declaration(
                in.remaining() == 0 ? 0 : in.var(), Implementation.ofByte(in.remaining() == 0 ? 0 : in.u8()));
    }

    void write(WireWriter out) {
        if (implementation != Implementation.UNKNOWN) {
            out.var(suiteBits).u8(implementation.ordinal());
        } else if (suiteBits != 0) {
            out.var(suiteBits);
        }
    }
}
