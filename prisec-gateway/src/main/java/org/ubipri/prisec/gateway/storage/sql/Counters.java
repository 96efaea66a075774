package org.ubipri.prisec.gateway.storage.sql;

import java.util.Map;

/** Numbers that only rise, the two epochs, and the state of the clocks. Their names are stored. */
public enum Counters {
    KEY_ID,
    DEVICE_NUMBER,
    CHANNEL_VERSION,
    TIME,
    AGE_OFFSET,
    AGE_REACHED,
    /** The wall-clock time that levels' hours are judged by. */
    HOURS_TIME,
    /** The last key id before the latest restore, or acceptance of an older database. */
    RESTORED_KEY_ID,
    /** Batches that wrote, where gateways share a database. */
    GENERATION,
    /** A random number that is drawn anew when a site is begun, restored, or accepted as older. */
    EPOCH,
    /** The epoch in which a gateway found commits missing. No gateway serves the database while that epoch lasts. */
    OLDER_EPOCH;

    /** Those that have been set, in one query. */
    public static Map<Counters, Long> all(Sql sql) {
        return sql.map(
                "SELECT name, reached FROM counters", row -> valueOf(row.text("name")), row -> row.number("reached"));
    }

    /** {@link #KEY_ID} is written only when the newest key is deleted, which spares every WRITE a statement. */
    public static long lastKeyId(Sql sql) {
        return Math.max(sql.number("SELECT MAX(id) FROM message_keys"), KEY_ID.get(sql));
    }

    public long get(Sql sql) {
        return sql.optionalNumber("SELECT reached FROM counters WHERE name = ?", this)
                .orElse(0L);
    }

    public void set(Sql sql, long reached) {
        sql.upsert(
                "UPDATE counters SET reached = ? WHERE name = ?",
                "INSERT INTO counters (reached, name) VALUES (?, ?)",
                reached,
                this);
    }
}
