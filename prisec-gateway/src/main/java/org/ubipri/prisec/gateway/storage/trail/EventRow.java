package org.ubipri.prisec.gateway.storage.trail;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.keys.spi.store.Event;

/** Every column of an event that its tag covers. None is parsed, so that an altered row can still be read and named. */
public record EventRow(
        long id,
        long time,
        String type,
        String code,
        String actor,
        @Nullable String device,
        @Nullable String channel,
        @Nullable Long keyId,
        @Nullable Long suite,
        String detail) {
    static final String COLUMNS = "id, happened_at, type, code, actor, device, channel, key_id, suite, detail";

    static EventRow of(long id, long time, Event event) {
        return new EventRow(
                id,
                time,
                event.type().name(),
                event.code(),
                event.actor(),
                event.device(),
                event.channel(),
                event.keyId(),
                event.suite() == null ? null : Long.valueOf(event.suite().id()),
                ChangeLog.shortened(event.detail()));
    }

    static EventRow read(Row row) {
        return new EventRow(
                row.number("id"),
                row.number("happened_at"),
                row.text("type"),
                row.text("code"),
                row.text("actor"),
                row.text("device"),
                row.text("channel"),
                row.orNull("key_id", row::number),
                row.orNull("suite", row::number),
                row.text("detail"));
    }

    /** In the order of {@link #COLUMNS}. */
    List<@Nullable Object> values() {
        return Arrays.<@Nullable Object>asList(id, time, type, code, actor, device, channel, keyId, suite, detail);
    }
}
