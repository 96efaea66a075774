package org.ubipri.prisec.gateway.oscore;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** A device's Sender ID is its context's number, big-endian and without leading zeros. */
final class SenderIds {
    /** What a nonce of 12 bytes has room for. */
    private static final int LONGEST_BYTES = 6;

    private SenderIds() {}

    /** No context has the number 0. */
    static byte[] ofGateway() {
        return new byte[1];
    }

    static byte[] of(long number) {
        byte[] all = ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        return Arrays.copyOfRange(all, Long.numberOfLeadingZeros(number) / 8, all.length);
    }

    static Optional<Long> numberOf(byte[] id) {
        return id.length == 0 || id.length > LONGEST_BYTES || id[0] == 0
                ? Optional.empty()
                : Optional.of(new BigInteger(1, id).longValue());
    }
}
