package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.ubipri.prisec.Reason;

/** Reads the protocol's field types, accepting exactly one encoding of each value. */
public final class WireReader {
    static final int MAX_STRING_BYTES = 1024;
    static final long MAX_COUNTER = 0xFFFF_FFFFL;

    private byte[] bytes;
    private int position;
    private int end;

    public WireReader(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
        this.end = bytes.length;
    }

    /** Starts over, on part of a buffer. */
    void reset(byte[] buffer, int offset, int length) {
        if (offset < 0 || length < 0 || length > buffer.length - offset) {
            throw new IndexOutOfBoundsException(length + " bytes at " + offset + " do not fit in " + buffer.length);
        }
        bytes = buffer;
        position = offset;
        end = offset + length;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    public int u8() throws BadFrameException {
        require(remaining() > 0);
        return bytes[position++] & 0xff;
    }

    /** Unsigned LEB128 in its shortest form. Values from 2^63 come back negative. */
    public long var() throws BadFrameException {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            int next = u8();
            require(shift < 63 || next == 1);
            require(shift == 0 || next != 0);
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
    }

    /** A {@code var} below 2^32. */
    long counter() throws BadFrameException {
        return varUpTo(MAX_COUNTER);
    }

    /** A {@code var} that is an amount, so that anything above {@code most} may as well be {@code most}. */
    int amount(int most) throws BadFrameException {
        long value = var();
        return value < 0 || value > most ? most : (int) value;
    }

    public byte[] bytes(int length) throws BadFrameException {
        require(length <= remaining());
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    /** The protocol's {@code bytes}: a length, and then that many. */
    byte[] sized() throws BadFrameException {
        return bytes((int) varUpTo(remaining()));
    }

    public String str() throws BadFrameException {
        byte[] text = bytes((int) varUpTo(MAX_STRING_BYTES));
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(text)).toString();
        } catch (CharacterCodingException e) {
            throw new BadFrameException(Reason.MALFORMED);
        }
    }

    long varUpTo(long most) throws BadFrameException {
        long value = var();
        require(value >= 0 && value <= most);
        return value;
    }

    static void require(boolean wellFormed) throws BadFrameException {
        if (!wellFormed) {
            throw new BadFrameException(Reason.MALFORMED);
        }
    }
}
