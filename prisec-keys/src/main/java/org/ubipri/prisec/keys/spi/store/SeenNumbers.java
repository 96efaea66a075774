package org.ubipri.prisec.keys.spi.store;

import java.math.BigInteger;
import java.util.Optional;
import org.ubipri.prisec.spi.protocol.ReplayWindow;

/**
 * A replay window that can be stored. It notes the gaps, so numbers that come in order take no room.
 *
 * @param missing bit n is set while {@code highest - n} has not been seen. Negative while that holds for all the early ones
 */
public record SeenNumbers(long highest, BigInteger missing) {
    public static final SeenNumbers NONE = new SeenNumbers(-1, BigInteger.ZERO);

    private static final int WIDTH = ReplayWindow.SIZE;
    private static final BigInteger WINDOW = BigInteger.ONE.shiftLeft(WIDTH + 1).subtract(BigInteger.ONE);
    private static final BigInteger ALL_EARLIER = BigInteger.valueOf(-2);

    /** Empty if the number has been seen, or is too old to tell. */
    public Optional<SeenNumbers> adding(long number) {
        long ahead = number - highest;
        if (ahead > WIDTH) {
            return Optional.of(new SeenNumbers(number, ALL_EARLIER));
        }
        if (ahead > 0) {
            BigInteger skipped = BigInteger.ONE.shiftLeft((int) ahead).add(ALL_EARLIER);
            BigInteger moved = missing.shiftLeft((int) ahead).or(skipped);
            return Optional.of(new SeenNumbers(number, moved.bitLength() > WIDTH ? moved.and(WINDOW) : moved));
        }
        return -ahead <= WIDTH && missing.testBit((int) -ahead)
                ? Optional.of(new SeenNumbers(highest, missing.clearBit((int) -ahead)))
                : Optional.empty();
    }
}
