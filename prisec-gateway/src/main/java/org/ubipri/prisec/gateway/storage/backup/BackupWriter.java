package org.ubipri.prisec.gateway.storage.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.spi.text.Json;

/**
 * Writes every row as it was at one moment, in a form that either database can load: gzipped lines of JSON. The first
 * line describes the backup. Each table has a line with its name and columns, then a list for each row, with bytes in
 * hex. The last line is a MAC of all the others under the master key. Keys stay wrapped.
 */
public final class BackupWriter {
    private static final int ROWS_AT_ONCE = 1000;

    private final Connection connection;
    private final OutputStream out;
    private final Mac mac;

    private BackupWriter(Connection connection, OutputStream out, Mac mac) {
        this.connection = connection;
        this.out = out;
        this.mac = mac;
    }

    /** After a failure the gzip stream is left unfinished, so that nobody takes it for whole. */
    public static void write(Engine engine, MasterKey key, boolean keyInData, OutputStream to)
            throws SQLException, IOException {
        try (Connection connection = engine.connect()) {
            // In both databases that gives one snapshot of all tables, and holds up no writer.
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setReadOnly(true);
            connection.setAutoCommit(false);
            GZIPOutputStream zipped = new GZIPOutputStream(to, 1 << 16);
            new BackupWriter(connection, zipped, key.backupMac()).writeAll(key, keyInData);
            zipped.finish();
            connection.rollback();
        }
    }

    private void writeAll(MasterKey key, boolean keyInData) throws SQLException, IOException {
        Map<String, Object> head = new LinkedHashMap<>();
        head.put("prisecBackup", BackupFile.FORMAT);
        head.put(
                "schema",
                new Sql(connection).number("SELECT MAX(CAST(\"version\" AS INTEGER)) FROM \"flyway_schema_history\""));
        head.put("takenAt", System.currentTimeMillis());
        head.put("masterKeyCheck", HexFormat.of().formatHex(key.checkValue()));
        head.put("masterKeyInData", keyInData);
        line(head);
        for (String table : Engine.tablesOf(connection)) {
            writeTable(table);
        }
        line(Map.of("mac", HexFormat.of().formatHex(mac.doFinal())));
    }

    private void writeTable(String table) throws SQLException, IOException {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(ROWS_AT_ONCE);
            ResultSet rows = statement.executeQuery("SELECT * FROM " + table);
            ResultSetMetaData shape = rows.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= shape.getColumnCount(); i++) {
                columns.add(shape.getColumnName(i).toLowerCase(Locale.ROOT));
            }
            line(Map.of("table", table, "columns", columns));
            while (rows.next()) {
                List<@Nullable Object> values = new ArrayList<>();
                for (int i = 1; i <= columns.size(); i++) {
                    Object value = rows.getObject(i);
                    values.add(value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value);
                }
                line(values);
            }
        }
    }

    private void line(Object document) throws IOException {
        byte[] line = (Json.write(document) + "\n").getBytes(UTF_8);
        mac.update(line);
        out.write(line);
    }
}
