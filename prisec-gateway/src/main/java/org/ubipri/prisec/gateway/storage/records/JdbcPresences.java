package org.ubipri.prisec.gateway.storage.records;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.HoursRecords;
import org.ubipri.prisec.keys.spi.store.HoursRecords.Review;
import org.ubipri.prisec.spi.util.LruMap;

/** The levels in SQL, each with its review. */
final class JdbcPresences implements HoursRecords {
    private static final String IS_ENTRY = " WHERE environment = ? AND kind = ? AND subject = ?";
    private static final Comparator<Presence> ORDER = Comparator.comparing(Presence::environment)
            .thenComparing(presence -> presence.subject().toString());

    private final Sql sql;
    private final Map<Subject, List<Presence>> bySubject;
    private final Caches caches;

    /** Every transaction asks for the timed levels that have ended, and mostly this is the answer. */
    private long noLevelEndsBefore = Long.MIN_VALUE;

    private @Nullable Long firstDueAt;
    private @Nullable Long time;

    JdbcPresences(Sql sql, Caches caches) {
        this.sql = sql;
        this.caches = caches;
        this.bySubject = new LruMap<>(caches.rows());
        caches.evictWith(Kind.LEVELS_OF_SUBJECT, id -> {
            Stream.of(Presence.Kind.values()).forEach(kind -> bySubject.remove(new Subject(kind, id)));
            noLevelEndsBefore = Long.MIN_VALUE;
            firstDueAt = null;
        });
        caches.evictWith(Kind.HOURS, all -> {
            time = null;
            firstDueAt = null;
        });
    }

    List<Presence> of(Subject subject) {
        return bySubject.computeIfAbsent(
                subject,
                absent -> List.copyOf(sorted(
                        "SELECT * FROM presences WHERE subject = ? AND kind = ?", subject.id(), subject.kind())));
    }

    List<Presence> in(String environment) {
        return sorted("SELECT * FROM presences WHERE environment = ?", environment);
    }

    List<Presence> endedBy(long now) {
        if (now >= noLevelEndsBefore) {
            noLevelEndsBefore = sql.optionalNumber(
                            "SELECT ends_at FROM presences ORDER BY ends_at FETCH FIRST ROW ONLY")
                    .orElse(Presence.OPEN_ENDED);
        }
        return now < noLevelEndsBefore ? List.of() : sorted("SELECT * FROM presences WHERE ends_at <= ?", now);
    }

    void save(Presence presence) {
        Presence below = presence.below();
        sql.upsert(
                "UPDATE presences SET level = ?, hours = ?, ends_at = ?, standing_below = ?, hours_below = ?,"
                        + " reviewed_level = ?, review_at = ?" + IS_ENTRY,
                "INSERT INTO presences (level, hours, ends_at, standing_below, hours_below, reviewed_level, review_at,"
                        + " environment, kind, subject) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                presence.level(),
                presence.hours().toString(),
                presence.endsAt(),
                below == null ? null : below.level(),
                below == null ? "" : below.hours().toString(),
                presence.level(),
                NEVER,
                presence.environment(),
                presence.subject().kind(),
                presence.subject().id());
        changed(presence.subject());
        noLevelEndsBefore = Math.min(noLevelEndsBefore, presence.endsAt());
    }

    void delete(String environment, Subject subject) {
        sql.update("DELETE FROM presences" + IS_ENTRY, environment, subject.kind(), subject.id());
        changed(subject);
        new SiteEntries(sql).forget(Ref.ofLevel(environment, subject));
    }

    @Override
    public long time() {
        if (time == null) {
            time = Counters.HOURS_TIME.get(sql);
        }
        return time;
    }

    @Override
    public void saveTime(long millis) {
        Counters.HOURS_TIME.set(sql, millis);
        time = millis;
        caches.invalidateElsewhere(Kind.HOURS, "");
    }

    @Override
    public long firstDueAt() {
        if (firstDueAt == null) {
            firstDueAt = sql.optionalNumber("SELECT review_at FROM presences ORDER BY review_at FETCH FIRST ROW ONLY")
                    .orElse(NEVER);
        }
        return firstDueAt;
    }

    @Override
    public List<Review> dueBy(long millis, int limit) {
        return sql.list(
                "SELECT * FROM presences WHERE review_at <= ? ORDER BY review_at FETCH FIRST ? ROWS ONLY",
                JdbcPresences::readReview,
                millis,
                limit);
    }

    @Override
    public Optional<Review> reviewOf(String environment, Subject subject) {
        return sql.one(
                        "SELECT * FROM presences" + IS_ENTRY,
                        JdbcPresences::readReview,
                        environment,
                        subject.kind(),
                        subject.id())
                .filter(review -> review.dueAt() != NEVER);
    }

    @Override
    public void put(Review review) {
        Presence presence = review.presence();
        sql.update(
                "UPDATE presences SET reviewed_level = ?, review_at = ?" + IS_ENTRY,
                review.level(),
                review.dueAt(),
                presence.environment(),
                presence.subject().kind(),
                presence.subject().id());
        caches.invalidate(Kind.HOURS, "");
    }

    @Override
    public void makeAllDue() {
        sql.update("UPDATE presences SET review_at = 0 WHERE review_at < ?", NEVER);
        caches.invalidate(Kind.HOURS, "");
    }

    private void changed(Subject subject) {
        bySubject.remove(subject);
        caches.invalidateElsewhere(Kind.LEVELS_OF_SUBJECT, subject.id());
        if (firstDueAt != null && firstDueAt != NEVER) {
            firstDueAt = null;
        }
    }

    /** Sorted here, since an ORDER BY can draw the planner away from the index that narrows the search. */
    private List<Presence> sorted(String query, Object... values) {
        List<Presence> found = sql.list(query, JdbcPresences::read, values);
        found.sort(ORDER);
        return found;
    }

    private static Review readReview(Row row) {
        return new Review(
                read(row), row.orNull("reviewed_level", column -> levelIn(row, column)), row.number("review_at"));
    }

    private static Presence read(Row row) {
        String environment = row.text("environment");
        Subject subject = new Subject(Presence.Kind.valueOf(row.text("kind")), row.text("subject"));
        return new Presence(
                environment,
                subject,
                levelIn(row, "level"),
                Hours.parse(row.text("hours")),
                row.number("ends_at"),
                row.orNull(
                        "standing_below",
                        column -> Presence.standing(
                                environment, subject, levelIn(row, column), Hours.parse(row.text("hours_below")))));
    }

    private static AccessLevel levelIn(Row row, String column) {
        return AccessLevel.valueOf(row.text(column));
    }
}
