package org.ubipri.prisec.coap.spi;

import java.util.ArrayList;
import java.util.List;

/** A body that arrives in blocks. It grows with the bytes received, never with the size that a peer announces. */
public final class BlockwiseBody {
    private static final int PAGE_BYTES = 4096;

    private final List<byte[]> pages = new ArrayList<>();
    private int length;

    public void append(byte[] block) {
        for (int copied = 0; copied < block.length; ) {
            int used = length % PAGE_BYTES;
            if (used == 0) {
                pages.add(new byte[PAGE_BYTES]);
            }
            int count = Math.min(block.length - copied, PAGE_BYTES - used);
            System.arraycopy(block, copied, pages.get(pages.size() - 1), used, count);
            copied += count;
            length += count;
        }
    }

    public int length() {
        return length;
    }

    /** The memory that it takes. */
    public int capacity() {
        return pages.size() * PAGE_BYTES;
    }

    public byte[] toBytes() {
        byte[] whole = new byte[length];
        for (int offset = 0; offset < length; offset += PAGE_BYTES) {
            System.arraycopy(pages.get(offset / PAGE_BYTES), 0, whole, offset, Math.min(PAGE_BYTES, length - offset));
        }
        return whole;
    }
}
