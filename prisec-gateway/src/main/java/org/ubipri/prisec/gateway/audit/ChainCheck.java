package org.ubipri.prisec.gateway.audit;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.trail.ChainedEvent;
import org.ubipri.prisec.gateway.storage.trail.EventCategory;
import org.ubipri.prisec.gateway.storage.trail.EventRef;
import org.ubipri.prisec.gateway.storage.trail.StoredEvent;
import org.ubipri.prisec.gateway.storage.trail.TrailHead;
import org.ubipri.prisec.gateway.storage.trail.TrailKeys;

/** Follows every category's chain through the rows, in the order of their ids. It goes on past a fault. */
final class ChainCheck {
    private final TrailKeys keys;
    private final TrailHead atStart;
    private final long from;
    private final Map<EventCategory, EventRef> reached = new EnumMap<>(EventCategory.class);
    private TrailHead latest;
    private long lastId;
    private @Nullable Tampering first;

    /** Faults at ids below {@code from} are passed over. */
    ChainCheck(TrailKeys keys, TrailHead atStart, long from) {
        this.keys = keys;
        this.atStart = atStart;
        this.latest = atStart;
        this.from = from;
    }

    /** {@code head} must be at least as new as the page. */
    void accept(List<StoredEvent> page, TrailHead head) {
        latest = head;
        for (StoredEvent stored : page) {
            long id = stored.row().id();
            if (id > latest.lastId()) {
                report(Tampering.inserted(id));
            } else {
                requireIdsBelow(id);
                lastId = id;
                keys.authenticate(stored).ifPresentOrElse(this::follow, () -> report(Tampering.changed(id)));
            }
        }
    }

    /** Every event that the trail had at the start must have been seen, or pruned since. */
    Optional<Tampering> finish() {
        requireIdsBelow(atStart.lastId() + 1);
        for (EventCategory category : EventCategory.values()) {
            if (reached(category).position() < atStart.end(category).position()) {
                report(Tampering.removed(atStart.end(category).id()));
            }
        }
        return Optional.ofNullable(first);
    }

    /** A chain names only the last of several events that are missing in a row. The ids name the first. */
    private void requireIdsBelow(long id) {
        long expected = Math.max(from, Math.max(lastId, latest.gaplessAfter()) + 1);
        if (expected < id) {
            report(Tampering.removed(expected));
        }
    }

    private void follow(ChainedEvent event) {
        EventCategory category = event.category();
        EventRef self = event.self();
        if (self.position() <= atStart.start(category).position()) {
            report(Tampering.inserted(self.id()));
        } else if (self.position() > latest.start(category).position()) {
            requireFollows(event, reached(category));
            reached.put(category, self);
        }
        if (category == EventCategory.BREAKS) {
            report(new Tampering(self.id(), Tampering.Kind.RECORDED, event.row().detail()));
        }
    }

    /** An authentic event may still be from another history, such as one that a restore left behind. */
    private void requireFollows(ChainedEvent event, EventRef before) {
        EventRef previous = event.previous();
        EventRef end = atStart.end(event.category());
        if (previous.id() > before.id()) {
            report(Tampering.removed(previous.id()));
        } else if (!previous.equals(before)) {
            report(Tampering.changed(before.id()));
        }
        boolean isNew = event.self().id() > atStart.lastId();
        if (!isNew && event.self().position() >= end.position() && !event.self().equals(end)) {
            report(Tampering.changed(event.self().id()));
        }
    }

    private EventRef reached(EventCategory category) {
        EventRef start = latest.start(category);
        EventRef seen = reached.getOrDefault(category, start);
        return seen.position() > start.position() ? seen : start;
    }

    private void report(Tampering found) {
        if (found.event() >= from && (first == null || found.event() < first.event())) {
            first = found;
        }
    }
}
