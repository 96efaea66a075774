package org.ubipri.prisec.gateway.storage.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.suite.Suite;

/** Statements on one connection, for one thread. An enum is bound as its name, and a suite as its number. */
public final class Sql {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    private long writes;
    private boolean savepointDue;
    private Runnable beforeWrite = () -> {};

    /** A transaction of a store that is kept in SQL. */
    public interface SqlTransaction extends Store.Transaction {
        Sql sql();
    }

    public Sql(Connection connection) {
        this.connection = connection;
    }

    /** For the gateway's own tables, within a transaction of the key service. */
    public static Sql of(Store.Transaction transaction) {
        return ((SqlTransaction) transaction).sql();
    }

    /** As {@link Row#suites} reads them: by their numbers on the wire, which never change. */
    public static String numbersOf(Set<Suite> suites) {
        return suites.stream().map(Suite::id).sorted().map(String::valueOf).collect(Collectors.joining(","));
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

    /** For a query with one row and one column, such as a count. SQL's NULL gives 0. */
    public long number(String query, @Nullable Object... values) {
        return optionalNumber(query, values).orElseThrow();
    }

    /** For a query with one column and at most one row. */
    public Optional<Long> optionalNumber(String query, @Nullable Object... values) {
        return one(query, Row::firstNumber, values);
    }

    /** For a query with one column. */
    public List<String> texts(String query, @Nullable Object... values) {
        return list(query, Row::firstText, values);
    }

    /** Whether the query has a row. */
    public boolean exists(String query, @Nullable Object... values) {
        return one(query, row -> true, values).isPresent();
    }

    /** One entry for each row, in the rows' order. */
    public <K, V> Map<K, V> map(String query, Function<Row, K> key, Function<Row, V> value, Object... values) {
        Map<K, V> entries = new LinkedHashMap<>();
        list(query, row -> Map.entry(key.apply(row), value.apply(row)), values)
                .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        return entries;
    }

    /** Returns how many rows it changed. */
    public int update(String statement, @Nullable Object... values) {
        beforeWrite.run();
        try {
            int changed = bind(statement, values).executeUpdate();
            writes += changed;
            return changed;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Runs one statement for each list of values, without waiting for each. */
    public void updateEach(String statement, List<Object[]> rows) {
        beforeWrite.run();
        try {
            for (Object[] values : rows) {
                bind(statement, values).addBatch();
            }
            writes += IntStream.of(prepare(statement).executeBatch()).sum();
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Updates a row, or inserts it if there is none. Both statements take the same values in the same order. */
    public void upsert(String update, String insert, @Nullable Object... values) {
        if (update(update, values) == 0) {
            update(insert, values);
        }
    }

    /** Sets the savepoint {@code job} once a statement comes, so that work that needs only the caches runs none. */
    public void savepointBeforeNext() {
        savepointDue = true;
    }

    /** Has {@code check} run before each statement that writes, which it prevents by throwing. */
    public void checkWritesWith(Runnable check) {
        beforeWrite = check;
    }

    /** Rises with every row that is changed. */
    public long writes() {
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
