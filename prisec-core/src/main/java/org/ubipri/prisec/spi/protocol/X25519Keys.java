package org.ubipri.prisec.spi.protocol;

import java.math.BigInteger;
import java.util.List;
import org.bouncycastle.util.Arrays;

/** What a parser needs to know of X25519 public keys. */
final class X25519Keys {
    static final int BYTES = 32;

    private static final BigInteger PRIME = BigInteger.ONE.shiftLeft(255).subtract(BigInteger.valueOf(19));

    /** The points of order 2, 4 and 8, on the curve and on its twist. */
    private static final List<BigInteger> SMALL_ORDER = List.of(
            BigInteger.ZERO,
            BigInteger.ONE,
            PRIME.subtract(BigInteger.ONE),
            new BigInteger("00b8495f16056286fdb1329ceb8d09da6ac49ff1fae35616aeb8413b7c7aebe0", 16),
            new BigInteger("57119fd0dd4e22d8868e1c58c45c44045bef839c55b1d0b1248c50a3bc959c5f", 16));

    private X25519Keys() {}

    /** Whether the shared secret would be all zeros. Knowing that in advance lets the sealing wait until after the transaction. */
    static boolean hasSmallOrder(byte[] publicKey) {
        return SMALL_ORDER.contains(
                new BigInteger(1, Arrays.reverse(publicKey)).clearBit(255).mod(PRIME));
    }
}
