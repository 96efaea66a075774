package org.ubipri.prisec.gateway.recovery;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.backup.BackupFile;
import org.ubipri.prisec.gateway.storage.backup.BackupLoader;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.database.WriterSession;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.rollback.MarkFile;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.ModuleApi;

/** Brings a backup back, with the measures of a {@link Recovery}. */
@ModuleApi
public record Restore(Instant takenAt, Recovery recovery, boolean masterKeyInData, KnownChanges knownChanges) {
    /** The first schema of a release whose data directory logs changes. */
    private static final long SCHEMA_WITH_CHANGE_LOG = 6;

    /** How much the old data directories can tell of the changes that were made after the backup. */
    public enum KnownChanges {
        NONE,
        SINCE_UPGRADE,
        SINCE_BACKUP
    }

    /**
     * Nothing is written before the backup and the master key have been checked, and then all rows or none.
     *
     * @param url null for H2 in the data directory
     * @param oldData data directories that know what happened after the backup, besides one that holds the master key
     */
    public static Restore run(
            Path file, Path directory, MasterKeySource masterKey, @Nullable String url, List<Path> oldData) {
        BackupFile backup = BackupFile.open(file);
        MasterKey key = masterKey.read(Optional.of(backup.masterKeyCheck()));
        backup.verify(key);
        requireEmpty(directory, masterKey.file());
        List<Path> old = oldDirectories(oldData, masterKey.file());
        List<Mark> marks = old.stream().map(each -> new MarkFile(each).mark()).toList();
        List<ChangeLog.Entry> changes = changesIn(old);
        try (DataDirectory data = DataDirectory.claim(directory)) {
            Engine engine = Engines.of(data, url);
            Recovery advanced = load(backup, engine, marks);
            Optional<Path> toCopy = masterKey.file().filter(any -> backup.masterKeyInData());
            toCopy.ifPresent(from -> MasterKeyFile.copy(from, data.file(DataDirectory.MASTER_KEY)));
            HighWaterMark highWater = new HighWaterMark(data, url, masterKey);
            Recovery done;
            try (Connection connection = engine.migrate(MigrationVersion.LATEST);
                    WriterSession session = new WriterSession(engine, key, highWater, connection)) {
                done = accept(session, backup, advanced, changes);
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            try (Database database = Database.open(engine, key, highWater)) {
                new KeyService(database).sweep();
            }
            return new Restore(backup.takenAt(), done, toCopy.isPresent(), knownChanges(backup, old));
        }
    }

    private static Recovery accept(
            WriterSession session, BackupFile backup, Recovery advanced, List<ChangeLog.Entry> changes) {
        Map<Long, Long> lastCommits = RollbackGuard.lastCommits(session.beginUnchecked());
        List<ChangeLog.Entry> lost = changes.stream()
                .filter(change -> !change.commit().isIn(lastCommits))
                .toList();
        return session.acceptWith(store -> new KeyService(store).administer("restore", site -> {
            site.audit(ChangeLog.RESTORED, null, null, "from a backup of " + backup.takenAt());
            return advanced.repeating(lost, backup.takenAt(), site);
        }));
    }

    private static KnownChanges knownChanges(BackupFile backup, List<Path> old) {
        if (old.isEmpty()) {
            return KnownChanges.NONE;
        }
        return backup.schema() < SCHEMA_WITH_CHANGE_LOG ? KnownChanges.SINCE_UPGRADE : KnownChanges.SINCE_BACKUP;
    }

    private static List<Path> oldDirectories(List<Path> named, Optional<Path> masterKeyFile) {
        for (Path directory : named) {
            if (!Files.exists(directory.resolve(DataDirectory.HIGH_WATER_MARK))) {
                throw new InvalidInputException(
                        "--old-data",
                        directory + " has no " + DataDirectory.HIGH_WATER_MARK
                                + ", so it is not a gateway's data directory, or only a release that logged no changes has used it;"
                                + " correct the path, or leave the option out");
            }
        }
        return Stream.concat(
                        named.stream(),
                        masterKeyFile.map(file -> file.toAbsolutePath().getParent()).stream())
                .map(directory -> directory.toAbsolutePath().normalize())
                .filter(directory -> Files.exists(directory.resolve(DataDirectory.HIGH_WATER_MARK)))
                .distinct()
                .toList();
    }

    private static List<ChangeLog.Entry> changesIn(List<Path> directories) {
        return directories.stream()
                .flatMap(directory -> new ChangeLog(directory).missingFrom(Map.of()).stream())
                .sorted(ChangeLog.OLDEST_FIRST)
                .toList();
    }

    static Recovery load(BackupFile backup, Engine engine, List<Mark> marks) {
        if (engine.checkValue().isPresent()) {
            throw new InvalidInputException("--database", "it has been used already; give an empty database");
        }
        try (Connection connection = engine.migrate(MigrationVersion.fromVersion(Long.toString(backup.schema())))) {
            connection.setAutoCommit(false);
            BackupLoader.load(backup, connection);
            Sql sql = new Sql(connection);
            Recovery advanced = Recovery.advanceCounters(sql, Duration.between(backup.takenAt(), Instant.now()), marks);
            RollbackGuard.beginEpoch(sql);
            // No gateway serves it until the lost revocations have been repeated.
            Counters.OLDER_EPOCH.set(sql, Counters.EPOCH.get(sql));
            connection.commit();
            return advanced;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** The master key may have been put there already, and a new volume has its lost+found. */
    private static void requireEmpty(Path directory, Optional<Path> masterKeyFile) {
        Set<Path> allowed = Stream.concat(
                        masterKeyFile.stream(),
                        Stream.of("lost+found", DataDirectory.LOCK).map(directory::resolve))
                .map(path -> path.toAbsolutePath().normalize())
                .collect(Collectors.toSet());
        try (Stream<Path> entries = Files.isDirectory(directory) ? Files.list(directory) : Stream.empty()) {
            if (!entries.allMatch(
                    entry -> allowed.contains(entry.toAbsolutePath().normalize()))) {
                throw new InvalidInputException(
                        "--data", directory + " is not empty; a restore overwrites nothing, so give a new directory");
            }
        } catch (IOException e) {
            throw DataDirectory.unusable(directory, e);
        }
    }
}
