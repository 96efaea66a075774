package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Writes the protocol's field types. */
public final class WireWriter {
    private byte[] bytes = new byte[48];
    private int length;

    public WireWriter u8(int value) {
        reserve(1);
        bytes[length++] = (byte) value;
        return this;
    }

    public WireWriter var(long value) {
        long rest = value;
        while ((rest & ~0x7fL) != 0) {
            u8((int) rest | 0x80);
            rest >>>= 7;
        }
        return u8((int) rest);
    }

    /** Refuses a counter whose low 32 bits, and so its nonce, an earlier one has had. */
    WireWriter counter(long value) {
        if (value < 0 || value > WireReader.MAX_COUNTER) {
            throw new IllegalArgumentException("a counter must be below 2^32");
        }
        return var(value);
    }

    public WireWriter bytes(byte[] values) {
        return bytes(values, 0, values.length);
    }

    WireWriter bytes(byte[] values, int offset, int count) {
        reserve(count);
        System.arraycopy(values, offset, bytes, length, count);
        length += count;
        return this;
    }

    /** The protocol's {@code bytes}: a length, and then that many. */
    WireWriter sized(byte[] values) {
        return var(values.length).bytes(values);
    }

    /** Copies ASCII straight across, so that the usual topic allocates nothing. */
    public WireWriter str(String text) {
        int start = length;
        int count = text.length();
        stringLength(count).reserve(count);
        int allBits = 0;
        for (int i = 0; i < count; i++) {
            char letter = text.charAt(i);
            allBits |= letter;
            bytes[length + i] = (byte) letter;
        }
        if (allBits < 0x80) {
            length += count;
            return this;
        }
        length = start;
        byte[] encoded = text.getBytes(UTF_8);
        return stringLength(encoded.length).bytes(encoded);
    }

    private WireWriter stringLength(int count) {
        if (count > WireReader.MAX_STRING_BYTES) {
            throw new IllegalArgumentException("a string on the wire holds at most 1,024 bytes");
        }
        return var(count);
    }

    WireWriter clear() {
        length = 0;
        return this;
    }

    int length() {
        return length;
    }

    /** Holds what was written, and spare room after it. */
    byte[] buffer() {
        return bytes;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, length);
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, bytes.length * 2));
        }
    }
}
