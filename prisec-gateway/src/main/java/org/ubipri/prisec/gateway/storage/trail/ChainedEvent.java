package org.ubipri.prisec.gateway.storage.trail;

import java.nio.ByteBuffer;

/** An event that a gateway wrote, with its place in its category's chain. */
public record ChainedEvent(EventRow row, EventCategory category, EventRef previous, EventRef self) {
    static final int CHAIN_TAG_BYTES = 1 + EventRef.BYTES + 2 * Long.BYTES;

    /** The column {@code chain_tag}. */
    byte[] chainTag() {
        return previous.writeTo(ByteBuffer.allocate(CHAIN_TAG_BYTES).put((byte) category.ordinal()))
                .putLong(self.tagHigh())
                .putLong(self.tagLow())
                .array();
    }
}
