package org.ubipri.prisec.gateway.storage;

/** Numbers that only rise. Their names are stored. */
enum Counters {
    KEY_ID,
    DEVICE_NUMBER,
    CHANNEL_VERSION,
    TIME,
    /** Batches that wrote, where gateways share a database. */
    GENERATION;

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
