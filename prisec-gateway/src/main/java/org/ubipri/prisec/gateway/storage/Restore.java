package org.ubipri.prisec.gateway.storage;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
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
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.spi.KeyService;

/** Brings a backup back, with the measures of a {@link Recovery}. */
public record Restore(Instant takenAt, Recovery recovery, boolean masterKeyInData) {
    /** The old gateway's data directory is looked for around the master key. */
    public static Restore run(Path file, Path directory, Path masterKeyFile, @Nullable String url) {
        return run(file, directory, masterKeyFile, url, List.of());
    }

    /**
     * Nothing is written before the backup and the master key have been checked, and then all rows or none.
     *
     * @param url null for H2 in the data directory
     * @param oldData data directories that know what happened after the backup, besides one that holds the master key
     */
    public static Restore run(Path file, Path directory, Path masterKeyFile, @Nullable String url, List<Path> oldData) {
        BackupFile backup = BackupFile.open(file);
        MasterKey key = MasterKeyFile.read(masterKeyFile, Optional.of(backup.masterKeyCheck()));
        backup.verify(key);
        requireEmpty(directory, masterKeyFile);
        List<Path> old = oldDirectories(oldData, masterKeyFile);
        List<Mark> marks = old.stream().map(each -> new MarkFile(each).mark()).toList();
        List<ChangeLog.Entry> changes = changesIn(old);
        try (DataDirectory data = DataDirectory.claim(directory)) {
            Engine engine = Engine.of(data, url);
            Recovery moved = load(backup, engine, marks);
            if (backup.masterKeyInData()) {
                MasterKeyFile.copy(masterKeyFile, data.file(MasterKeyFile.NAME));
            }
            Recovery done;
            try (Connection connection = engine.migrate(MigrationVersion.LATEST)) {
                WriterSession session =
                        new WriterSession(engine, key, new HighWaterMark(data, url, masterKeyFile), connection);
                done = accept(session, backup, moved, changes);
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            try (Database database = Database.open(data, url, masterKeyFile, new SimpleMeterRegistry())) {
                new KeyService(database).sweep();
            }
            return new Restore(backup.takenAt(), done, backup.masterKeyInData());
        }
    }

    private static Recovery accept(
            WriterSession session, BackupFile backup, Recovery moved, List<ChangeLog.Entry> changes) {
        try {
            Map<Long, Long> lastCommits = History.lastCommits(session.beginUnchecked());
            List<ChangeLog.Entry> lost = changes.stream()
                    .filter(change -> !change.commit().isIn(lastCommits))
                    .toList();
            return Acceptance.commit(session, "restore", site -> {
                site.audit("RESTORED", null, null, "from a backup of " + backup.takenAt());
                return moved.repeating(lost, backup.takenAt(), site);
            });
        } finally {
            session.close();
        }
    }

    private static List<Path> oldDirectories(List<Path> named, Path masterKeyFile) {
        for (Path directory : named) {
            if (!Files.exists(directory.resolve(MarkFile.NAME))) {
                throw new InvalidInputException(
                        "--old-data", directory + " has no " + MarkFile.NAME + "; give a gateway's data directory");
            }
        }
        return Stream.concat(
                        named.stream(),
                        Stream.ofNullable(masterKeyFile.toAbsolutePath().getParent()))
                .map(directory -> directory.toAbsolutePath().normalize())
                .filter(directory -> Files.exists(directory.resolve(MarkFile.NAME)))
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
            Recovery moved = Recovery.moveOn(sql, Duration.between(backup.takenAt(), Instant.now()), marks);
            History.beginEpoch(sql);
            // No gateway serves it until the lost revocations have been repeated.
            Counters.OLDER_EPOCH.set(sql, Counters.EPOCH.get(sql));
            long lastEvent = sql.one("SELECT COALESCE(MAX(id), 0) AS id FROM events", row -> row.number("id"))
                    .orElseThrow();
            // Last, since H2 commits here.
            sql.update("ALTER TABLE events ALTER COLUMN id RESTART WITH " + (lastEvent + 1));
            connection.commit();
            return moved;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** The master key may have been put there already, and a new volume has its lost+found. */
    private static void requireEmpty(Path directory, Path masterKeyFile) {
        Set<Path> allowed = Set.of(
                masterKeyFile.toAbsolutePath().normalize(),
                directory.resolve("lost+found").toAbsolutePath().normalize(),
                directory.resolve(DataDirectory.LOCK).toAbsolutePath().normalize());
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
