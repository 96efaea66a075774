package org.ubipri.prisec.spi.protocol;

/** What a client says that it can do with proofs. */
public enum Abilities {
    PLAIN_ONLY(0),
    TAGS(1),
    TAGS_AND_SIGNATURES(3);

    private final int bits;

    Abilities(int bits) {
        this.bits = bits;
    }

    /** Unknown bits are ignored, and so is Ed25519 without proven keys. */
    public static Abilities ofBits(int bits) {
        if ((bits & 1) == 0) {
            return PLAIN_ONLY;
        }
        return (bits & 2) == 0 ? TAGS : TAGS_AND_SIGNATURES;
    }

    /** A request may end before this field. */
    static Abilities read(WireReader in) throws BadFrameException {
        return in.remaining() == 0 ? PLAIN_ONLY : ofBits(in.u8());
    }

    public int bits() {
        return bits;
    }

    public boolean hasProofs() {
        return this != PLAIN_ONLY;
    }

    public boolean hasSignatures() {
        return this == TAGS_AND_SIGNATURES;
    }
}
