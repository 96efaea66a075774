package org.ubipri.prisec.spi.crypto;

/** Little-endian words in byte arrays. */
public final class Words {
    private Words() {}

    static int intAt(byte[] bytes, int at) {
        return WordAccess.CURRENT.intAt(bytes, at);
    }

    static long longAt(byte[] bytes, int at) {
        return WordAccess.CURRENT.longAt(bytes, at);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        WordAccess.CURRENT.putInt(bytes, at, value);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        WordAccess.CURRENT.putLong(bytes, at, value);
    }

    static int[] ints(byte[] bytes) {
        int[] words = new int[bytes.length / 4];
        for (int i = 0; i < words.length; i++) {
            words[i] = intAt(bytes, 4 * i);
        }
        return words;
    }

    static long join(int low, int high) {
        return (low & 0xffff_ffffL) | (long) high << 32;
    }

    /** Up to eight bytes as a word, filled up with zeros. */
    static long partAt(byte[] bytes, int at, int length) {
        if (length >= 8) {
            return longAt(bytes, at);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (bytes[at + i] & 0xffL) << (8 * i);
        }
        return word;
    }

    /** Writes up to eight of a word's bytes. */
    static void putPart(byte[] bytes, int at, int length, long word) {
        if (length >= 8) {
            putLong(bytes, at, word);
            return;
        }
        for (int i = 0; i < length; i++) {
            bytes[at + i] = (byte) (word >>> (8 * i));
        }
    }

    /** Combines 16 bytes with a mask, or {@code length} if that is fewer. */
    static void xorBlock(byte[] mask, int maskOffset, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
        long first = longAt(mask, maskOffset);
        long second = longAt(mask, maskOffset + 8);
        if (length >= 16) {
            putLong(out, outOffset, longAt(in, inOffset) ^ first);
            putLong(out, outOffset + 8, longAt(in, inOffset + 8) ^ second);
        } else {
            putPart(out, outOffset, length, partAt(in, inOffset, length) ^ first);
            putPart(out, outOffset + 8, length - 8, partAt(in, inOffset + 8, length - 8) ^ second);
        }
    }

    /** Compares a 16-byte tag in constant time. */
    static boolean isTag(byte[] bytes, int at, long first, long second) {
        return ((longAt(bytes, at) ^ first) | (longAt(bytes, at + 8) ^ second)) == 0;
    }
}
