package org.ubipri.prisec.gateway.storage;

import org.ubipri.prisec.keys.spi.store.Event;

/** The part of {@link JdbcRecords} that writes the audit trail. */
final class JdbcEvents {
    private static final int LONGEST_DETAIL = 2000;

    private JdbcEvents() {}

    static void record(Sql sql, Event event) {
        sql.update(
                "INSERT INTO events (happened_at, type, code, actor, device, channel, key_id, suite, detail)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                System.currentTimeMillis(),
                event.type(),
                event.code(),
                event.actor(),
                event.device(),
                event.channel(),
                event.keyId(),
                event.suite(),
                shortened(event.detail()));
        if (event.type() == Event.Type.CHANGE) {
            sql.changes.add(event);
        }
    }

    static String shortened(String detail) {
        return detail.length() > LONGEST_DETAIL ? detail.substring(0, LONGEST_DETAIL) + "..." : detail;
    }
}
