package org.ubipri.prisec.gateway.storage.backup;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.text.Fields;

/** Inserts a verified backup's rows into the schema that they were taken from. */
public final class BackupLoader {
    private static final int ROWS_AT_ONCE = 1000;

    private final Connection connection;
    private final List<Integer> types = new ArrayList<>();
    private @Nullable PreparedStatement insert;
    private long rows;

    private BackupLoader(Connection connection) {
        this.connection = connection;
    }

    public static void load(BackupFile backup, Connection connection) throws SQLException {
        BackupLoader loader = new BackupLoader(connection);
        backup.forEachEntry(entry -> {
            try {
                if (entry instanceof List<?> row) {
                    loader.add(row);
                } else {
                    loader.beginTable(Fields.of(entry));
                }
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
        });
        loader.flush();
    }

    private void beginTable(Fields heading) throws SQLException {
        flush();
        String table = heading.text("table");
        String columns = String.join(", ", heading.list("columns", name -> name));
        try (Statement statement = connection.createStatement()) {
            ResultSetMetaData shape = statement
                    .executeQuery("SELECT " + columns + " FROM " + table + " WHERE 1 = 0")
                    .getMetaData();
            types.clear();
            for (int i = 1; i <= shape.getColumnCount(); i++) {
                types.add(shape.getColumnType(i));
            }
        }
        String marks = String.join(", ", Collections.nCopies(types.size(), "?"));
        insert = connection.prepareStatement("INSERT INTO " + table + " (" + columns + ") VALUES (" + marks + ")");
    }

    private void add(List<?> row) throws SQLException {
        PreparedStatement statement = requireNonNull(insert);
        for (int i = 0; i < types.size(); i++) {
            statement.setObject(i + 1, stored(row.get(i), types.get(i)), types.get(i));
        }
        statement.addBatch();
        if (++rows % ROWS_AT_ONCE == 0) {
            flush();
        }
    }

    private static @Nullable Object stored(@Nullable Object value, int type) {
        if (value instanceof String hex && (type == Types.BINARY || type == Types.VARBINARY)) {
            return HexFormat.of().parseHex(hex);
        }
        return value instanceof BigDecimal number ? (Object) number.longValueExact() : value;
    }

    private void flush() throws SQLException {
        if (insert != null) {
            insert.executeBatch();
        }
    }
}
