package org.ubipri.prisec.gateway.audit;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/**
 * Drops the oldest events, a block of ids at a time so that key requests can run between. Each category has the
 * limit to itself, so no flood of one displaces another.
 *
 * <p>Each event is counted once, in memory, which spares the table an index that every grant would pay for. Only the
 * oldest are ever dropped, so the counts of the newer blocks hold whatever other gateways drop.
 */
@Component
final class AuditPruner {
    private static final int BLOCK = 1000;

    /**
     * Revoking one device revokes each of its keys, so those lines could displace the very change that caused them. So could
     * the timed levels that a presence service keeps renewing.
     */
    private static final String CATEGORY = "CASE WHEN code = 'LOGIN_FAILED' THEN 'logins'"
            + " WHEN code = 'LEVEL_EXPIRED' OR (code = 'LEVEL_SET' AND detail LIKE '% in % for % s%') THEN 'timed'"
            + " WHEN type = 'CHANGE' OR code = 'BY_HAND' THEN 'changes'"
            + " WHEN type = 'REVOCATION' THEN 'revocations'"
            + " WHEN type = 'REFUSAL' THEN 'refusals'"
            + " ELSE 'routine' END";

    private final Database database;
    private final AuditLimits limits;
    private final Map<String, Counts> categories = new HashMap<>();
    private long lastCounted;

    private record Ids(long first, long last) {}

    /** Of one category, by the id at which a block begins. */
    private static final class Counts {
        final NavigableMap<Long, Long> byBlock = new TreeMap<>();
        long total;

        void add(long block, long events) {
            byBlock.merge(block, events, Long::sum);
            byBlock.remove(block, 0L);
            total += events;
        }
    }

    AuditPruner(Database database, AuditLimits limits) {
        this.database = database;
        this.limits = limits;
    }

    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    void prune() {
        try {
            dropByAge();
            Ids ids = transact(AuditPruner::idsIn);
            if (ids.last() - ids.first() >= limits.events()) {
                countUpTo(ids);
                categories.forEach(this::dropExcess);
            }
        } catch (RuntimeException e) {
            // The database that comes back may be another copy, with other events under these ids.
            categories.clear();
            lastCounted = 0;
            throw e;
        }
    }

    /** Ids rise with time, so only the start of the table is looked at. */
    private void dropByAge() {
        long oldestKept = System.currentTimeMillis() - limits.age().toMillis();
        int dropped;
        do {
            dropped = transact(sql -> sql.update(
                    "DELETE FROM events WHERE id < ? AND happened_at < ?",
                    idsIn(sql).first() + BLOCK,
                    oldestKept));
        } while (dropped > 0);
    }

    private void countUpTo(Ids ids) {
        while (lastCounted < ids.last()) {
            long from = transact(sql -> sql.optionalNumber(
                            "SELECT id FROM events WHERE id > ? ORDER BY id FETCH FIRST 1 ROWS ONLY", lastCounted)
                    .orElse(ids.last()));
            long block = from - from % BLOCK;
            long to = Math.min(block + BLOCK - 1, ids.last());
            Map<String, Long> counts = transact(sql -> sql.map(
                    "SELECT category, COUNT(*) AS n FROM (SELECT " + CATEGORY
                            + " AS category FROM events WHERE id BETWEEN ? AND ?) AS counted GROUP BY category",
                    row -> row.text("category"),
                    row -> row.number("n"),
                    from,
                    to));
            counts.forEach((category, events) ->
                    categories.computeIfAbsent(category, first -> new Counts()).add(block, events));
            lastCounted = to;
        }
    }

    /** It names how many of the oldest block stay, so that two gateways doing the same drop no more than one would. */
    private void dropExcess(String category, Counts counts) {
        while (counts.total > limits.events()) {
            Map.Entry<Long, Long> oldest = counts.byBlock.firstEntry();
            long block = oldest.getKey();
            long excess = Math.min(counts.total - limits.events(), oldest.getValue());
            transact(sql -> sql.update(
                    "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE id BETWEEN ? AND ? AND " + CATEGORY
                            + " = ? ORDER BY id DESC OFFSET ? ROWS)",
                    block,
                    Math.min(block + BLOCK - 1, lastCounted),
                    category,
                    oldest.getValue() - excess));
            counts.add(block, -excess);
        }
    }

    private <T> T transact(Function<Sql, T> work) {
        return database.transact(records -> work.apply(Sql.of(records)));
    }

    private static Ids idsIn(Sql sql) {
        return sql.one(
                        "SELECT MIN(id) AS low, MAX(id) AS high FROM events",
                        row -> new Ids(row.number("low"), row.number("high")))
                .orElseThrow();
    }
}
