package org.ubipri.prisec.bench.ciphers;

import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.util.Pack;

/** SPECK128 one block at a time, for Bouncy Castle, which has none, to run in its own modes. Core's tests use it too. */
public final class PlainSpeck implements BlockCipher {
    private static final int BLOCK_BYTES = 16;

    private long[] roundKeys = new long[0];

    @Override
    public void init(boolean encrypting, CipherParameters parameters) {
        if (!encrypting) {
            throw new IllegalArgumentException("this SPECK128 only encrypts");
        }
        byte[] key = ((KeyParameter) parameters).getKey();
        long[] words = new long[key.length / 8 - 1];
        Pack.littleEndianToLong(key, 8, words);
        long roundKey = Pack.littleEndianToLong(key, 0);
        roundKeys = new long[31 + words.length];
        for (int round = 0; round < roundKeys.length; round++) {
            roundKeys[round] = roundKey;
            int word = round % words.length;
            words[word] = (Long.rotateRight(words[word], 8) + roundKey) ^ round;
            roundKey = Long.rotateLeft(roundKey, 3) ^ words[word];
        }
    }

    @Override
    public int processBlock(byte[] in, int inOffset, byte[] out, int outOffset) {
        long y = Pack.littleEndianToLong(in, inOffset);
        long x = Pack.littleEndianToLong(in, inOffset + 8);
        for (long roundKey : roundKeys) {
            x = (Long.rotateRight(x, 8) + y) ^ roundKey;
            y = Long.rotateLeft(y, 3) ^ x;
        }
        Pack.longToLittleEndian(y, out, outOffset);
        Pack.longToLittleEndian(x, out, outOffset + 8);
        return BLOCK_BYTES;
    }

    @Override
    public String getAlgorithmName() {
        return "SPECK128";
    }

    @Override
    public int getBlockSize() {
        return BLOCK_BYTES;
    }

    @Override
    public void reset() {
        // A bare block cipher keeps nothing between blocks.
    }
}
