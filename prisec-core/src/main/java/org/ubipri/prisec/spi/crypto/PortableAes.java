package org.ubipri.prisec.spi.crypto;

import org.bouncycastle.crypto.MultiBlockCipher;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.params.KeyParameter;

/** AES in software, by Bouncy Castle. Its tables are indexed by secret bytes, so it is not constant-time. */
final class PortableAes extends BlockCipher {
    private final MultiBlockCipher engine = AESEngine.newInstance();

    PortableAes(byte[] key) {
        engine.init(true, new KeyParameter(key));
    }

    @Override
    void encryptPair(byte[] pair) {
        engine.processBlock(pair, 0, pair, 0);
        engine.processBlock(pair, BLOCK, pair, BLOCK);
    }
}
