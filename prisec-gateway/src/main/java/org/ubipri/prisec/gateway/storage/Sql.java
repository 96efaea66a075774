package org.ubipri.prisec.gateway.storage;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.suite.Suite;

/** Statements on one connection, for one thread. An enum is bound as its name, and a suite as its number. */
public final class Sql {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    /** The changes to the site that are recorded and not yet committed. */
    final List<Event> changes = new ArrayList<>();

    private long writes;
    private boolean savepointDue;

    Sql(Connection connection) {
        this.connection = connection;
    }

    /** The gateway's own tables, within a transaction of a {@link Database}. */
    public static Sql of(Store.Transaction transaction) {
        return ((JdbcRecords) transaction).sql;
    }

    public <T> List<T> list(String query, Function<Row, T> mapper, @Nullable Object... values) {
        try (ResultSet results = bind(query, values).executeQuery()) {
            List<T> rows = new ArrayList<>();
            Row row = new Row(results);
            while (results.next()) {
                rows.add(mapper.apply(row));
            }
            return rows;
        } catch (SQLException e) {
            throw StoreException.of(e);
        } catch (IllegalArgumentException e) {
            // Not to be taken for a fault in what the caller sent.
            throw new StoreException("a stored row cannot be read; restore the database from a backup", e);
        }
    }

    /** For a query with at most one row. */
    public <T> Optional<T> one(String query, Function<Row, T> mapper, @Nullable Object... values) {
        List<T> rows = list(query, mapper, values);
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(0));
    }

    /** Returns how many rows it changed. */
    public int update(String statement, @Nullable Object... values) {
        try {
            int changed = bind(statement, values).executeUpdate();
            writes += changed;
            return changed;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Updates a row, or inserts it if there is none. Both statements take the same values in the same order. */
    void upsert(String update, String insert, @Nullable Object... values) {
        if (update(update, values) == 0) {
            update(insert, values);
        }
    }

    /** Sets the savepoint {@code job} once a statement comes, so that work that needs only the caches runs none. */
    void savepointBeforeNext() {
        savepointDue = true;
    }

    /** Rises with every row that is changed. */
    long writes() {
        return writes;
    }

    private PreparedStatement bind(String text, @Nullable Object[] values) throws SQLException {
        if (savepointDue) {
            prepare("SAVEPOINT job").executeUpdate();
            savepointDue = false;
        }
        PreparedStatement statement = prepare(text);
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, stored(values[i]));
        }
        return statement;
    }

    private PreparedStatement prepare(String text) throws SQLException {
        PreparedStatement statement = prepared.get(text);
        if (statement == null) {
            statement = connection.prepareStatement(text);
            prepared.put(text, statement);
        }
        return statement;
    }

    private static @Nullable Object stored(@Nullable Object value) {
        if (value instanceof Suite suite) {
            return suite.id();
        }
        return value instanceof Enum<?> constant ? constant.name() : value;
    }
}
