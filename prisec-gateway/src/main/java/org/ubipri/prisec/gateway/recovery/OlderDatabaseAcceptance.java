package org.ubipri.prisec.gateway.recovery;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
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
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.ModuleApi;

/**
 * Accepts a database that is older than the high-water mark. All of the {@link Recovery} is one commit, and the mark
 * follows it, so after a crash the database is either safe or still refused.
 *
 * @param url null for H2 in the data directory
 * @param masterKey null for the one in the data directory
 * @param empty whether a new site may be begun, which a forgotten URL must not do
 * @param force whether to go on though the mark shows no loss, as when it was put back with the database
 */
@ModuleApi
public record OlderDatabaseAcceptance(
        Path directory, @Nullable String url, @Nullable MasterKeySource masterKey, boolean empty, boolean force) {
    public Recovery run() {
        try (DataDirectory data = DataDirectory.claimExisting(directory)) {
            Engine engine = Engines.of(data, url);
            Optional<byte[]> checkValue = engine.checkValue();
            if (checkValue.isEmpty() && !empty) {
                throw new InvalidInputException("the database is empty or missing; check --data and --database, or add"
                        + " --empty to begin a new site in it");
            }
            List<Path> missing = Stream.of(DataDirectory.DATABASE, DataDirectory.MASTER_KEY)
                    .map(data::file)
                    .filter(Files::notExists)
                    .toList();
            MasterKey key = MasterKeyFile.of(data, masterKey, checkValue);
            HighWaterMark highWater = new HighWaterMark(data, url, masterKey);
            Recovery done;
            try (Connection connection = engine.migrate(MigrationVersion.LATEST)) {
                missing.stream().filter(Files::exists).forEach(DataDirectory::giveToGateway);
                try (WriterSession session = new WriterSession(engine, key, highWater, connection)) {
                    done = accept(session, highWater, checkValue.isEmpty());
                }
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            try (Database database = Database.open(engine, key, highWater)) {
                new KeyService(database).sweep();
            }
            return done;
        }
    }

    private Recovery accept(WriterSession session, HighWaterMark highWater, boolean isEmpty) {
        Sql sql = session.beginUnchecked();
        Mark mark = highWater.file.mark();
        Map<Long, Long> lastCommits = RollbackGuard.lastCommits(sql);
        if (!force && !isEmpty && mark.commit().isIn(lastCommits) && !RollbackGuard.isKnownOlder(Counters.all(sql))) {
            throw new InvalidInputException("the database has all that this gateway has acknowledged, so it can be"
                    + " served as it is. If you put back a copy of the whole data directory, add --force");
        }
        long savedTime = Counters.TIME.get(sql);
        Duration age = Duration.ofMillis(savedTime == 0 ? 0 : System.currentTimeMillis() - savedTime);
        Recovery advanced = Recovery.advanceCounters(sql, age, List.of(mark));
        List<ChangeLog.Entry> lost = highWater.changes.missingFrom(lastCommits);
        String detail = lost.size() + " changes are known to be lost"
                + (mark.lastEvent().id() > session.lastEventId()
                        ? ", and the trail had reached event "
                                + mark.lastEvent().id()
                        : "");
        Recovery done = session.acceptWith(store -> new KeyService(store).administer("accept-older-database", site -> {
            site.audit(ChangeLog.OLDER_DATABASE_ACCEPTED, null, null, detail);
            return advanced.repeating(lost, Instant.ofEpochMilli(savedTime), site);
        }));
        highWater.changes.remove(new HashSet<>(lost));
        return done;
    }
}
