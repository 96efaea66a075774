package org.ubipri.prisec.gateway.storage;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.internal.Key;
import org.ubipri.prisec.keys.internal.KeyService;

/**
 * Brings a backup back, made safe against all that its gateway may have done afterwards: no key is written under again,
 * and no key id or device number is given out twice.
 *
 * @param oscoreDevices those whose OSCORE contexts were dropped, since their replay windows are out of date
 */
public record Restore(Instant takenAt, int keysRetired, List<String> oscoreDevices, boolean masterKeyInData) {
    /** Several times what a gateway can reach. A larger step would only lengthen every header. */
    private static final long KEY_IDS_PER_SECOND = 50_000;

    private static final long DEVICE_NUMBERS_PER_SECOND = 10;

    /** For bursts, and for clocks that differ. */
    private static final long KEY_ID_MARGIN = 1 << 30;

    private static final long DEVICE_NUMBER_MARGIN = 1 << 19;

    /**
     * Nothing is written before the backup and the master key have been checked, and then all rows or none.
     *
     * @param url null for H2 in the data directory
     */
    public static Restore run(Path file, Path directory, Path masterKeyFile, @Nullable String url) {
        BackupFile backup = BackupFile.open(file);
        MasterKey key = MasterKeyFile.read(masterKeyFile, Optional.of(backup.masterKeyCheck()));
        backup.verify(key);
        requireEmpty(directory, masterKeyFile);
        try (DataDirectory data = DataDirectory.claim(directory)) {
            Restore done = load(backup, Engine.of(data, url));
            if (backup.masterKeyInData()) {
                MasterKeyFile.copy(masterKeyFile, data.file(MasterKeyFile.NAME));
            }
            try (Database database = Database.open(data, url, masterKeyFile, new SimpleMeterRegistry())) {
                KeyService service = new KeyService(database);
                service.administer("restore", site -> {
                    site.audit("RESTORED", null, null, "from a backup of " + backup.takenAt());
                    return true;
                });
                service.sweep();
            }
            return done;
        }
    }

    private static Restore load(BackupFile backup, Engine engine) {
        if (engine.checkValue().isPresent()) {
            throw new InvalidInputException("--database", "it has been used already; give an empty database");
        }
        try (Connection connection = engine.migrate(MigrationVersion.fromVersion(Long.toString(backup.schema())))) {
            connection.setAutoCommit(false);
            BackupLoader.load(backup, connection);
            Restore done = moveOn(backup, new Sql(connection));
            connection.commit();
            return done;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    private static Restore moveOn(BackupFile backup, Sql sql) {
        Duration age = Duration.between(backup.takenAt(), Instant.now());
        Counters.KEY_ID.set(sql, JdbcKeys.lastIdIn(sql) + keyIdStep(age));
        Counters.DEVICE_NUMBER.set(sql, Counters.DEVICE_NUMBER.get(sql) + deviceNumberStep(age));
        // Made due, so that the key service retires them by its own rules even if this process ends here.
        long now = System.currentTimeMillis();
        int retired = sql.update(
                "UPDATE message_keys SET retires_at = LEAST(retires_at, ?), due_at = LEAST(due_at, ?), cause = ?"
                        + " WHERE state = 'ACTIVE'",
                now,
                now,
                Key.Cause.RESTORED);
        List<String> oscore = sql.list("SELECT device FROM oscore_contexts ORDER BY device", row -> row.text("device"));
        sql.update("DELETE FROM oscore_contexts");
        long lastEvent = sql.one("SELECT COALESCE(MAX(id), 0) AS id FROM events", row -> row.number("id"))
                .orElseThrow();
        // Last, since H2 commits here.
        sql.update("ALTER TABLE events ALTER COLUMN id RESTART WITH " + (lastEvent + 1));
        return new Restore(backup.takenAt(), retired, oscore, backup.masterKeyInData());
    }

    /**
     * Grows with the age alone, so that a second restore of one backup lands past the ids of the first: a reader that has
     * forgotten a key refuses those with lower ids. Only chance can help where the clock is behind the backup.
     */
    static long keyIdStep(Duration age) {
        return KEY_ID_MARGIN
                + (age.isNegative()
                        ? new SecureRandom().nextLong(KEY_ID_MARGIN)
                        : age.toMillis() * KEY_IDS_PER_SECOND / 1000);
    }

    /** Numbers need only differ, and one enrolment can take thousands at once, so chance keeps two restores apart. */
    private static long deviceNumberStep(Duration age) {
        return DEVICE_NUMBER_MARGIN
                + Math.max(0, age.toSeconds()) * DEVICE_NUMBERS_PER_SECOND
                + new SecureRandom().nextLong(DEVICE_NUMBER_MARGIN);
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
