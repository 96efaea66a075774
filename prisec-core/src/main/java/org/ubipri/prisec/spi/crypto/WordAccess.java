package org.ubipri.prisec.spi.crypto;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;

/** Reads and writes little-endian words with portable code. {@code JdkWordAccess} overrides it where it can be loaded. */
class WordAccess {
    /** Being a constant lets the compiler inline every call through it. */
    static final WordAccess CURRENT = FastPath.load("JdkWordAccess", WordAccess.class, new WordAccess());

    int intAt(byte[] bytes, int at) {
        return (bytes[at] & 0xff) | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16 | bytes[at + 3] << 24;
    }

    long longAt(byte[] bytes, int at) {
        return (intAt(bytes, at) & 0xffff_ffffL) | (long) intAt(bytes, at + 4) << 32;
    }

    void putInt(byte[] bytes, int at, int value) {
        bytes[at] = (byte) value;
        bytes[at + 1] = (byte) (value >>> 8);
        bytes[at + 2] = (byte) (value >>> 16);
        bytes[at + 3] = (byte) (value >>> 24);
    }

    void putLong(byte[] bytes, int at, long value) {
        putInt(bytes, at, (int) value);
        putInt(bytes, at + 4, (int) (value >>> 32));
    }

    /** Combines blocks with keystream that is held as their first and their second words. Buffers copy words in bulk. */
    void xorBlocks(long[] firsts, long[] seconds, int blocks, byte[] in, int inOffset, byte[] out, int outOffset) {
        long[] words = Scratch.ofThread().message();
        ByteBuffer.wrap(in, inOffset, 16 * blocks)
                .order(LITTLE_ENDIAN)
                .asLongBuffer()
                .get(words, 0, 2 * blocks);
        for (int i = 0; i < blocks; i++) {
            words[2 * i] ^= firsts[i];
            words[2 * i + 1] ^= seconds[i];
        }
        ByteBuffer.wrap(out, outOffset, 16 * blocks)
                .order(LITTLE_ENDIAN)
                .asLongBuffer()
                .put(words, 0, 2 * blocks);
    }
}
