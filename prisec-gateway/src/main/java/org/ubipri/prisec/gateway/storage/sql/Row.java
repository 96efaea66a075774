package org.ubipri.prisec.gateway.storage.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.suite.Suite;

/** One row of a result, by column name. */
public final class Row {
    private final ResultSet results;

    private interface Getter<T> {
        T get() throws SQLException;
    }

    Row(ResultSet results) {
        this.results = results;
    }

    public String text(String column) {
        return get(() -> results.getString(column));
    }

    public long number(String column) {
        return get(() -> results.getLong(column));
    }

    public Instant time(String column) {
        return Instant.ofEpochMilli(number(column));
    }

    public Suite suite(String column) {
        return StoredSuites.numbered((int) number(column));
    }

    /** Applies one of this class's getters, as in {@code orNull("owner", row::text)}, unless the column is null. */
    public <T> @Nullable T orNull(String column, Function<String, T> getter) {
        return get(() -> results.getObject(column) == null) ? null : getter.apply(column);
    }

    public boolean flag(String column) {
        return get(() -> results.getBoolean(column));
    }

    public byte[] bytes(String column) {
        return get(() -> results.getBytes(column));
    }

    long firstNumber() {
        return get(() -> results.getLong(1));
    }

    private static <T> T get(Getter<T> getter) {
        try {
            return getter.get();
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }
}
