package org.ubipri.prisec.gateway.storage;

import java.util.EnumMap;
import java.util.Map;

/** Numbers that only rise, and the two epochs. Their names are stored. */
enum Counters {
    KEY_ID,
    DEVICE_NUMBER,
    CHANNEL_VERSION,
    TIME,
    /** Batches that wrote, where gateways share a database. */
    GENERATION,
    /** A random number that is drawn anew when a site is begun, restored, or accepted as older. */
    EPOCH,
    /** The epoch in which a gateway found commits missing. No gateway serves the database while that epoch lasts. */
    OLDER_EPOCH;

    /** Those that have been set, in one query. */
    static Map<Counters, Long> all(Sql sql) {
        Map<Counters, Long> all = new EnumMap<>(Counters.class);
        sql.list(
                        "SELECT name, reached FROM counters",
                        row -> Map.entry(valueOf(row.text("name")), row.number("reached")))
                .forEach(counter -> all.put(counter.getKey(), counter.getValue()));
        return all;
    }

    long get(Sql sql) {
        return sql.one("SELECT reached FROM counters WHERE name = ?", row -> row.number("reached"), this)
                .orElse(0L);
    }

    void set(Sql sql, long reached) {
        sql.upsert(
                "UPDATE counters SET reached = ? WHERE name = ?",
                "INSERT INTO counters (reached, name) VALUES (?, ?)",
                reached,
                this);
    }

    long next(Sql sql) {
        long next = get(sql) + 1;
        set(sql, next);
        return next;
    }
}
