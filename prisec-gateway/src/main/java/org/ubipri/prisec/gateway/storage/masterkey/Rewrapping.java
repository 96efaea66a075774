package org.ubipri.prisec.gateway.storage.masterkey;

import java.util.List;
import java.util.function.Function;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;

/** Moves every {@link WrappedColumn} from one master key to another. */
public final class Rewrapping {
    private static final int ROWS_AT_ONCE = 1000;

    private record Rewrapped(long id, byte[] bytes) {}

    private Rewrapping() {}

    /** Returns how many keys it wrapped anew. */
    public static long run(Sql sql, MasterKey from, MasterKey to) {
        long count = 0;
        for (WrappedColumn column : WrappedColumn.values()) {
            count += rewrap(sql, column, from, to);
        }
        sql.update("UPDATE master_key SET check_value = ?", (Object) to.checkValue());
        return count;
    }

    private static long rewrap(Sql sql, WrappedColumn column, MasterKey from, MasterKey to) {
        String query = "SELECT * FROM %1$s WHERE %2$s > ? AND %3$s IS NOT NULL ORDER BY %2$s FETCH FIRST ? ROWS ONLY"
                .formatted(column.table, column.id, column.column);
        String update = "UPDATE %s SET %s = ? WHERE %s = ?".formatted(column.table, column.column, column.id);
        Function<Row, Rewrapped> rewrapped = row -> {
            String place = column.placeOf(row);
            return new Rewrapped(row.number(column.id), to.wrap(from.unwrap(row.bytes(column.column), place), place));
        };
        long count = 0;
        long after = -1;
        List<Rewrapped> page;
        do {
            page = sql.list(query, rewrapped, after, ROWS_AT_ONCE);
            for (Rewrapped row : page) {
                count += sql.update(update, row.bytes(), row.id());
                after = row.id();
            }
        } while (!page.isEmpty());
        return count;
    }
}
