package org.ubipri.prisec.spi.crypto;

/** A cipher with 16-byte blocks under one key. It only encrypts, which is all that GCM and CCM ask of it. */
abstract class BlockCipher {
    static final int BLOCK = 16;

    /**
     * Encrypts two blocks in place. Each round waits for the one before, so the processor has room for a second block
     * almost free, and both modes always have one to hand.
     */
    abstract void encryptPair(byte[] pair);

    /**
     * Runs GCM's counter mode over some of the leading blocks, if this cipher has a quicker way than pair by pair.
     *
     * @return how many blocks it took, which is 0 when they are too few to be worth it
     */
    int counterMode(byte[] nonce, int counter, byte[] in, int inOffset, int blocks, byte[] out, int outOffset) {
        return 0;
    }
}
