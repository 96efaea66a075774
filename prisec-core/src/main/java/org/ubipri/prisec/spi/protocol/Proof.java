package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.suite.Suite;

/**
 * What a key's messages carry to show that their writer sealed them, and not another holder of the key. It is fixed for
 * the key's life.
 *
 * @param slots how many proof tags follow the message's own tag. Slot 0 is the gateway's
 */
public record Proof(Form form, int slots) {
    public static final int MAX_SLOTS = 16;
    public static final int SIGNATURE_BYTES = 64;

    /** What a proof covers is hashed if it is longer. */
    static final int MAX_SUBJECT_BYTES = 255;

    public static final Proof PLAIN = new Proof(Form.PLAIN, 0);

    /** With one reader, whatever that reader did not seal itself is the writer's. */
    public static final Proof ONE_READER = new Proof(Form.PROVEN, 0);

    /** In the order of their numbers on the wire and in the database. */
    public enum Form {
        PLAIN,
        PROVEN,
        SIGNED
    }

    public boolean isProven() {
        return form != Form.PLAIN;
    }

    public boolean isSigned() {
        return form == Form.SIGNED;
    }

    /** Whether nothing follows a message's own tag. */
    public boolean isEmpty() {
        return slots == 0 && !isSigned();
    }

    public int bytes(Suite suite) {
        return slots * suite.tagBits() / 8 + (isSigned() ? SIGNATURE_BYTES : 0);
    }
}
