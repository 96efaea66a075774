package org.ubipri.prisec.gateway.storage.masterkey;

import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.suite.Suite;

/**
 * Every column that is wrapped under the master key. The texts of the places are part of the stored format: a key opens
 * only under the text that it was wrapped with.
 */
public enum WrappedColumn {
    UP_KEY("links", "number", "up_key", "up key of link "),
    DOWN_KEY("links", "number", "down_key", "down key of link "),
    MESSAGE_KEY("message_keys", "id", "material", "key "),
    TRAIL_KEY("earlier_trail_keys", "last_event", "material", "trail key up to event "),
    OSCORE_SECRET("oscore_contexts", "number", "master_secret", "master secret of OSCORE context ");

    final String table;
    final String id;
    final String column;
    private final String opening;

    WrappedColumn(String table, String id, String column, String opening) {
        this.table = table;
        this.id = id;
        this.column = column;
        this.opening = opening;
    }

    public static String placeOfMessageKey(long id, String writer, String channel, Suite suite) {
        return MESSAGE_KEY.placeOf(id, writer + " on " + channel, suite);
    }

    public static String placeOfTrailKey(long lastEvent) {
        return TRAIL_KEY.opening + lastEvent;
    }

    public String placeOf(long number, String device, Suite suite) {
        return opening + number + " of " + device + " in suite " + suite.id();
    }

    String placeOf(Row row) {
        if (this == TRAIL_KEY) {
            return placeOfTrailKey(row.number(id));
        }
        return this == MESSAGE_KEY
                ? placeOfMessageKey(row.number(id), row.text("writer"), row.text("channel"), row.suite("suite"))
                : placeOf(row.number(id), row.text("device"), row.suite("suite"));
    }
}
