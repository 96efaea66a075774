package org.ubipri.prisec.gateway.recovery;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import org.ubipri.prisec.gateway.storage.masterkey.Rewrapping;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.ModuleApi;

/** Wraps every stored key under a new master key, in one transaction. Neither key's file is ever overwritten. */
@ModuleApi
public final class MasterKeyRotation {
    private MasterKeyRotation() {}

    /**
     * Returns how many keys it wrapped anew.
     *
     * @param url null for H2 in the data directory
     * @param old null for the one in the data directory
     * @param next a file is made if it is missing
     */
    public static long run(Path directory, @Nullable String url, @Nullable MasterKeySource old, MasterKeySource next) {
        try (DataDirectory data = DataDirectory.claimExisting(directory)) {
            Engine engine = Engines.of(data, url);
            Optional<byte[]> check = engine.checkValue();
            if (check.isEmpty()) {
                throw new InvalidInputException("no gateway has used this database; check --data and --database");
            }
            Optional<Path> missing = next.file().filter(file -> !Files.exists(file));
            // Read once, since it may be a pipe.
            Optional<MasterKey> given =
                    missing.isPresent() ? Optional.empty() : Optional.of(next.read(Optional.empty()));
            if (given.isPresent() && given.get().matches(check.get())) {
                throw new InvalidInputException(
                        next.file().isPresent() ? "--to" : "--to-command",
                        "that is the present master key; keep it and serve with it, or name a new one");
            }
            MasterKeySource present = old == null ? new MasterKeyFile(data.file(DataDirectory.MASTER_KEY)) : old;
            MasterKey from = present.read(check);
            Path ownedAlike = present.file().orElse(data.file(DataDirectory.LOCK));
            try (Connection connection = engine.migrate(MigrationVersion.LATEST)) {
                connection.setAutoCommit(false);
                long count = rotate(
                        engine,
                        connection,
                        new HighWaterMark(data, url, old),
                        from,
                        () -> given.orElseGet(() -> MasterKeyFile.makeSuccessor(missing.orElseThrow(), ownedAlike)));
                dropOldWrappings(engine, connection, next);
                return count;
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
        }
    }

    /** The rotation has been made by now, and whoever took it for failed might delete the only key that works. */
    private static void dropOldWrappings(Engine engine, Connection connection, MasterKeySource next) {
        try {
            engine.dropDeletedBytes(connection);
        } catch (SQLException | StoreException e) {
            throw new StoreException(
                    "the keys are now wrapped under " + next.name() + ", so keep that key and serve with it. But the"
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
            commits.lockSite();
            commits.catchUp();
            if (engine.hasOtherWriters(sql)) {
                throw new StoreException("a gateway is using this database; stop every one first");
            }
            RollbackGuard guard = new RollbackGuard(sql, commits, highWater);
            guard.check();
            MasterKey to = next.get();
            TrailWriter trail = new TrailWriter(sql, from);
            trail.load(highWater.file.mark().lastEvent());
            trail.append(Event.change("MASTER_KEY_ROTATED", "rotate-master-key", null, null, ""));
            long count = Rewrapping.run(sql, from, to);
            Mark.LastEvent lastEvent = trail.saveUnder(to);
            guard.commit(true, Counters.lastKeyId(sql), lastEvent, List.of(), StaleEntries.everything());
            return count;
        } finally {
            commits.close();
        }
    }
}
