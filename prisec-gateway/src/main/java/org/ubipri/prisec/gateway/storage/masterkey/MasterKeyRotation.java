package org.ubipri.prisec.gateway.storage.masterkey;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.spi.ModuleApi;

/** Wraps every stored key under a new master key, in one transaction. Neither key's file is ever overwritten. */
@ModuleApi
public final class MasterKeyRotation {
    private static final int ROWS_AT_ONCE = 1000;

    private record Rewrapped(long id, byte[] bytes) {}

    private MasterKeyRotation() {}

    /**
     * Returns how many keys it wrapped anew.
     *
     * @param url null for H2 in the data directory
     * @param oldFile null for the one in the data directory
     * @param newFile made if it is missing
     */
    public static long run(Path directory, @Nullable String url, @Nullable Path oldFile, Path newFile) {
        try (DataDirectory data = DataDirectory.claimExisting(directory)) {
            Engine engine = Engines.of(data, url);
            Optional<byte[]> check = engine.checkValue();
            if (check.isEmpty()) {
                throw new InvalidInputException("no gateway has used this database; check --data and --database");
            }
            // Read once, since it may be a pipe.
            Optional<MasterKey> given =
                    Optional.of(newFile).filter(Files::exists).map(file -> MasterKeyFile.read(file, Optional.empty()));
            if (given.isPresent() && given.get().matches(check.get())) {
                throw new InvalidInputException(
                        "--to", "that is the present master key; keep it and serve with it, or name a new file");
            }
            Path present = oldFile == null ? data.file(DataDirectory.MASTER_KEY) : oldFile;
            MasterKey from = MasterKeyFile.read(present, check);
            try (Connection connection = engine.migrate(MigrationVersion.LATEST)) {
                connection.setAutoCommit(false);
                long count = rotate(
                        engine,
                        connection,
                        new HighWaterMark(data, url, oldFile),
                        from,
                        () -> given.orElseGet(() -> MasterKeyFile.makeSuccessor(newFile, present)));
                dropOldWrappings(engine, connection, newFile);
                return count;
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
        }
    }

    /** The rotation has been made by now, and whoever took it for failed might delete the only key that works. */
    private static void dropOldWrappings(Engine engine, Connection connection, Path newFile) {
        try {
            engine.dropDeletedBytes(connection);
        } catch (SQLException | StoreException e) {
            throw new StoreException(
                    "the keys are now wrapped under " + newFile + ", so keep that file and serve with it. But the"
                            + " database could not be compacted, and its files may still hold the old wrappings;"
                            + " run VACUUM FULL in PostgreSQL, or SHUTDOWN COMPACT in H2",
                    e);
        }
    }

    /** The new key is asked for last: one left behind by a refusal could be moved over the only key that works. */
    private static long rotate(
            Engine engine, Connection connection, HighWaterMark highWater, MasterKey from, Supplier<MasterKey> next)
            throws SQLException {
        Sql sql = new Sql(connection);
        Engine.Commits commits = engine.writeOn(connection);
        try {
            commits.begin();
            if (engine.hasOtherWriters(sql)) {
                throw new StoreException("a gateway is using this database; stop every one first");
            }
            RollbackGuard guard = new RollbackGuard(sql, commits, highWater);
            guard.check();
            MasterKey to = next.get();
            long count = 0;
            for (WrappedColumn column : WrappedColumn.values()) {
                count += rewrap(sql, column, from, to);
            }
            sql.update("UPDATE master_key SET check_value = ?", (Object) to.checkValue());
            guard.commit(true, Counters.lastKeyId(sql), List.of());
            return count;
        } finally {
            commits.close();
        }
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
