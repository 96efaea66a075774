package org.ubipri.prisec.gateway.storage.trail;

import java.nio.ByteBuffer;

/**
 * Names one event beyond doubt, by its id and the two halves of its 128-bit tag.
 *
 * @param position how many events its category has ever had, this one included
 */
public record EventRef(long id, long position, long tagHigh, long tagLow) {
    static final int BYTES = 4 * Long.BYTES;

    /** Before a category's first event. */
    static final EventRef NONE = new EventRef(0, 0, 0, 0);

    static EventRef read(ByteBuffer bytes) {
        return new EventRef(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong());
    }

    ByteBuffer writeTo(ByteBuffer bytes) {
        return bytes.putLong(id).putLong(position).putLong(tagHigh).putLong(tagLow);
    }
}
