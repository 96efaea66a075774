package org.ubipri.prisec.gateway.storage.trail;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/** A row of the trail as it was found. Nothing in it is to be trusted before {@link TrailKeys#authenticate}. */
public record StoredEvent(EventRow row, byte @Nullable [] chainTag) {
    /** Below any id that a row can be given. */
    public static final long FIRST_ID = Long.MIN_VALUE;

    private static final int ROWS_AT_ONCE = 1000;

    /** The next rows from this id on. */
    static List<StoredEvent> page(Sql sql, long from) {
        return sql.list(
                "SELECT * FROM events WHERE id >= ? ORDER BY id FETCH FIRST " + ROWS_AT_ONCE + " ROWS ONLY",
                StoredEvent::read,
                from);
    }

    /** Where the page after this one begins, if there may be one. */
    public static OptionalLong after(List<StoredEvent> page) {
        long last = page.size() < ROWS_AT_ONCE
                ? Long.MAX_VALUE
                : page.get(page.size() - 1).row.id();
        return last == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(last + 1);
    }

    /** Gives the whole trail in the order of its ids. */
    public static void forEachPage(Sql sql, Consumer<List<StoredEvent>> reader) {
        for (OptionalLong from = OptionalLong.of(FIRST_ID); from.isPresent(); ) {
            List<StoredEvent> page = page(sql, from.getAsLong());
            reader.accept(page);
            from = after(page);
        }
    }

    static Optional<StoredEvent> withId(Sql sql, long id) {
        return sql.one("SELECT * FROM events WHERE id = ?", StoredEvent::read, id);
    }

    private static StoredEvent read(Row row) {
        return new StoredEvent(EventRow.read(row), row.bytes("chain_tag"));
    }

    /** Spares checking the tags of other categories. */
    public boolean claims(EventCategory category) {
        return chainTag != null && chainTag.length > 0 && chainTag[0] == category.ordinal();
    }
}
