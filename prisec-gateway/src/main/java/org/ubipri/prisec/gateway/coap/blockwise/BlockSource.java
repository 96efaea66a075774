package org.ubipri.prisec.gateway.coap.blockwise;

import java.io.IOException;

/** A body that is sent block by block. Only its first block has to be in memory. */
public interface BlockSource {
    int length();

    byte[] firstBlock(int size);

    byte[] slice(int offset, int size) throws IOException;
}
