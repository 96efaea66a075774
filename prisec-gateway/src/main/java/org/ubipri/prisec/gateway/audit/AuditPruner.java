package org.ubipri.prisec.gateway.audit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.trail.ChainedEvent;
import org.ubipri.prisec.gateway.storage.trail.EventCategory;
import org.ubipri.prisec.gateway.storage.trail.StoredEvent;
import org.ubipri.prisec.gateway.storage.trail.TrailHead;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;

/**
 * Drops the oldest events, a page at a time so that key requests can run between. It goes only by times and counts that
 * are authenticated, so whoever alters the database cannot have it drop an event for them.
 */
@Component
final class AuditPruner {
    private static final long LONGEST_PAUSE_MILLIS = 60_000;

    private final Database database;
    private final AuditLimits limits;

    /** The time of the oldest event that stayed, before which nothing is worth reading again. */
    private long oldestTime = Long.MIN_VALUE;

    /** One page's events that are due, and where to go on, or else the event that stays if one was met. */
    private record Step(List<ChainedEvent> due, OptionalLong next, Optional<ChainedEvent> kept) {}

    AuditPruner(Database database, AuditLimits limits) {
        this.database = database;
        this.limits = limits;
    }

    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    void prune() {
        dropOlderThan(System.currentTimeMillis() - limits.age().toMillis());
        TrailHead head = database.onTrail(TrailWriter::head);
        for (EventCategory category : EventCategory.values()) {
            long lastToDrop = head.end(category).position() - limits.events();
            if (lastToDrop > head.start(category).position()) {
                dropExcess(category, head.start(category).id(), lastToDrop);
            }
        }
    }

    /** Ids rise with time, so only the start of the table is looked at. */
    void dropOlderThan(long time) {
        if (oldestTime >= time) {
            return;
        }
        Optional<ChainedEvent> kept = walk(StoredEvent.FIRST_ID, (trail, from) -> {
            Step step = dropPage(trail, from, row -> true, event -> event.row().time() < time);
            List<ChainedEvent> due = step.due();
            if (!due.isEmpty()) {
                trail.pruneForgedBefore(due.get(due.size() - 1).row().id());
            }
            return step;
        });
        // An event from a clock that ran ahead must not put the next look off for as long.
        oldestTime = kept.map(event -> Math.min(event.row().time(), time + LONGEST_PAUSE_MILLIS))
                .orElse(Long.MIN_VALUE);
    }

    /** It reads past the other categories' rows, which spares the table an index that every grant would pay for. */
    private void dropExcess(EventCategory category, long afterId, long lastToDrop) {
        walk(
                afterId + 1,
                (trail, from) -> dropPage(
                        trail,
                        from,
                        row -> row.claims(category),
                        event -> event.self().position() <= lastToDrop));
    }

    private Optional<ChainedEvent> walk(long firstId, BiFunction<TrailWriter, Long, Step> page) {
        Step step = new Step(List.of(), OptionalLong.of(firstId), Optional.empty());
        while (step.next().isPresent()) {
            long from = step.next().getAsLong();
            step = database.onTrail(trail -> page.apply(trail, from));
        }
        return step.kept();
    }

    /** Drops a page's authentic events, up to the first that is not due. */
    private static Step dropPage(
            TrailWriter trail, long from, Predicate<StoredEvent> wanted, Predicate<ChainedEvent> isDue) {
        List<StoredEvent> page = trail.page(from);
        List<ChainedEvent> due = new ArrayList<>();
        Optional<ChainedEvent> kept = Optional.empty();
        for (int i = 0; i < page.size() && kept.isEmpty(); i++) {
            Optional<ChainedEvent> event =
                    Optional.of(page.get(i)).filter(wanted).flatMap(trail::authenticate);
            event.filter(isDue).ifPresent(due::add);
            kept = event.filter(isDue.negate());
        }
        trail.prune(due);
        return new Step(due, kept.isPresent() ? OptionalLong.empty() : StoredEvent.after(page), kept);
    }
}
