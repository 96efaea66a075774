package org.ubipri.prisec.gateway.storage.records;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries.Kind;
import org.ubipri.prisec.spi.util.LruMap;

/** The caches of one {@link JdbcRecords}. Every write names what it outdates here, so that other connections learn of it. */
final class Caches {
    private final int rows;
    private final Supplier<StaleEntries> outdated;
    private final Map<Kind, Consumer<String>> evictions = new EnumMap<>(Kind.class);

    /** {@code outdated} gives the collection of the transaction in hand. */
    Caches(int rows, Supplier<StaleEntries> outdated) {
        this.rows = rows;
        this.outdated = outdated;
    }

    /** How many rows of each kind are kept. */
    int rows() {
        return rows;
    }

    <V> Map<String, V> byId(Kind kind) {
        Map<String, V> cache = new LruMap<>(rows);
        evictWith(kind, cache::remove);
        return cache;
    }

    <V> Map<Long, V> byNumber(Kind kind) {
        Map<Long, V> cache = new LruMap<>(rows);
        evictWith(kind, number -> cache.remove(Long.valueOf(number)));
        return cache;
    }

    void evictWith(Kind kind, Consumer<String> eviction) {
        evictions.put(kind, eviction);
    }

    /** On every connection. */
    void invalidate(Kind kind, Object id) {
        evict(kind, id.toString());
        invalidateElsewhere(kind, id);
    }

    /** For an entry that the caller brings up to date here. */
    void invalidateElsewhere(Kind kind, Object id) {
        outdated.get().add(kind, id.toString());
    }

    void evict(Kind kind, String id) {
        requireNonNull(evictions.get(kind)).accept(id);
    }
}
