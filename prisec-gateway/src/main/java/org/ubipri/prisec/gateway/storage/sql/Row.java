package org.ubipri.prisec.gateway.storage.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.protocol.Proof;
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
        return suiteNumbered((int) number(column));
    }

    public Proof proof(String formColumn, String slotsColumn) {
        return new Proof(Proof.Form.values()[(int) number(formColumn)], (int) number(slotsColumn));
    }

    public Set<Suite> suites(String column) {
        Set<Suite> suites = EnumSet.noneOf(Suite.class);
        Arrays.stream(text(column).split(",", -1))
                .filter(id -> !id.isEmpty())
                .forEach(id -> suites.add(suiteNumbered(Integer.parseInt(id))));
        return Collections.unmodifiableSet(suites);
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

    String firstText() {
        return get(() -> results.getString(1));
    }

    private static Suite suiteNumbered(int id) {
        return Suite.byId(id).orElseThrow(() -> new IllegalArgumentException("there is no suite " + id));
    }

    private static <T> T get(Getter<T> getter) {
        try {
            return getter.get();
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }
}
