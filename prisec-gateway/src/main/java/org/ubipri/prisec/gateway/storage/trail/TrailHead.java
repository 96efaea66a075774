package org.ubipri.prisec.gateway.storage.trail;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.ubipri.prisec.gateway.storage.rollback.Mark;

/**
 * Where the chains begin and end.
 *
 * @param gaplessAfter every id above this one, up to {@code lastId}, is that of a stored event
 * @param starts for each category, the last event that was pruned
 * @param ends for each category, the last event that was written
 */
public record TrailHead(long lastId, long gaplessAfter, List<EventRef> starts, List<EventRef> ends) {
    private static final int CHAINS = EventCategory.values().length;

    static final TrailHead EMPTY =
            new TrailHead(0, 0, Collections.nCopies(CHAINS, EventRef.NONE), Collections.nCopies(CHAINS, EventRef.NONE));

    /** A category that was added since these bytes were written has an empty chain. */
    static TrailHead decode(byte[] state) {
        ByteBuffer bytes = ByteBuffer.wrap(state);
        TrailHead head = new TrailHead(bytes.getLong(), bytes.getLong(), EMPTY.starts, EMPTY.ends);
        for (EventCategory category : EventCategory.values()) {
            if (bytes.hasRemaining()) {
                head = head.withChain(category, EventRef.read(bytes), EventRef.read(bytes));
            }
        }
        return head;
    }

    byte[] encode() {
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES + 2 * CHAINS * EventRef.BYTES)
                .putLong(lastId)
                .putLong(gaplessAfter);
        for (EventCategory category : EventCategory.values()) {
            end(category).writeTo(start(category).writeTo(bytes));
        }
        return bytes.array();
    }

    public EventRef start(EventCategory category) {
        return starts.get(indexOf(category));
    }

    public EventRef end(EventCategory category) {
        return ends.get(indexOf(category));
    }

    /** What the high-water mark keeps of it. */
    Mark.LastEvent lastEvent() {
        EventRef last = Collections.max(ends, Comparator.comparingLong(EventRef::id));
        return new Mark.LastEvent(last.id(), last.tagHigh());
    }

    TrailHead appended(ChainedEvent event) {
        return new TrailHead(event.self().id(), gaplessAfter, starts, with(ends, event.category(), event.self()));
    }

    TrailHead pruned(ChainedEvent event) {
        long gapless = Math.max(gaplessAfter, event.self().id());
        return new TrailHead(lastId, gapless, with(starts, event.category(), event.self()), ends);
    }

    TrailHead withChain(EventCategory category, EventRef start, EventRef end) {
        return new TrailHead(lastId, gaplessAfter, with(starts, category, start), with(ends, category, end));
    }

    TrailHead withIds(long last, long gapless) {
        return new TrailHead(last, gapless, starts, ends);
    }

    private static List<EventRef> with(List<EventRef> refs, EventCategory category, EventRef ref) {
        List<EventRef> changed = new ArrayList<>(refs);
        changed.set(indexOf(category), ref);
        return Collections.unmodifiableList(changed);
    }

    private static int indexOf(EventCategory category) {
        return category.ordinal();
    }
}
