package org.ubipri.prisec.spi.crypto;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.ubipri.prisec.spi.JdkOnly;

/** Whole-word access to byte arrays, on any JDK. {@link FastPath} loads it. */
@JdkOnly
final class JdkWordAccess extends WordAccess {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    @Override
    int intAt(byte[] bytes, int at) {
        return (int) INTS.get(bytes, at);
    }

    @Override
    long longAt(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    @Override
    void putInt(byte[] bytes, int at, int value) {
        INTS.set(bytes, at, value);
    }

    @Override
    void putLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    @Override
    void xorBlocks(long[] firsts, long[] seconds, int blocks, byte[] in, int inOffset, byte[] out, int outOffset) {
        for (int i = 0; i < blocks; i++) {
            putLong(out, outOffset + 16 * i, longAt(in, inOffset + 16 * i) ^ firsts[i]);
            putLong(out, outOffset + 16 * i + 8, longAt(in, inOffset + 16 * i + 8) ^ seconds[i]);
        }
    }
}
