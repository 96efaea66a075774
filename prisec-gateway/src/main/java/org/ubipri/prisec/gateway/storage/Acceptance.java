package org.ubipri.prisec.gateway.storage;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.store.Store;

/**
 * Accepts a database that is older than the high-water mark. All of the {@link Recovery} is one commit, and the mark
 * follows it, so after a crash the database is either safe or still refused.
 *
 * @param url null for H2 in the data directory
 * @param masterKey null for the one in the data directory
 * @param empty whether a new site may be begun, which a forgotten URL must not do
 * @param force whether to go on though the mark shows no loss, as when it was put back with the database
 */
public record Acceptance(
        Path directory, @Nullable String url, @Nullable Path masterKey, boolean empty, boolean force) {
    static final String CODE = "OLDER_DATABASE_ACCEPTED";

    public Recovery run() {
        try (DataDirectory data = DataDirectory.claimExisting(directory)) {
            Engine engine = Engine.of(data, url);
            Optional<byte[]> checkValue = engine.checkValue();
            if (checkValue.isEmpty() && !empty) {
                throw new InvalidInputException("the database is empty or missing; check --data and --database, or add"
                        + " --empty to begin a new site in it");
            }
            List<Path> missing = Stream.of(H2.FILE, MasterKeyFile.NAME)
                    .map(data::file)
                    .filter(Files::notExists)
                    .toList();
            MasterKey key = MasterKeyFile.of(data, masterKey, checkValue);
            HighWaterMark highWater = new HighWaterMark(data, url, masterKey);
            Recovery done;
            try (Connection connection = engine.migrate(MigrationVersion.LATEST)) {
                missing.stream().filter(Files::exists).forEach(DataDirectory::giveToGateway);
                done = accept(new WriterSession(engine, key, highWater, connection), highWater, checkValue.isEmpty());
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            try (Database database = Database.open(data, url, masterKey, new SimpleMeterRegistry())) {
                new KeyService(database).sweep();
            }
            return done;
        }
    }

    private Recovery accept(WriterSession session, HighWaterMark highWater, boolean isEmpty) {
        try {
            Sql sql = session.beginUnchecked();
            Mark mark = highWater.file.mark();
            Map<Long, Long> lastCommits = History.lastCommits(sql);
            if (!force && !isEmpty && mark.commit().isIn(lastCommits) && !History.isKnownOlder(Counters.all(sql))) {
                throw new InvalidInputException("the database has all that this gateway has acknowledged, so it can be"
                        + " served as it is. If you put back a copy of the whole data directory, add --force");
            }
            long savedTime = Counters.TIME.get(sql);
            Duration age = Duration.ofMillis(savedTime == 0 ? 0 : System.currentTimeMillis() - savedTime);
            Recovery moved = Recovery.moveOn(sql, age, List.of(mark));
            List<ChangeLog.Entry> lost = highWater.changes.missingFrom(lastCommits);
            Recovery done = commit(session, "accept-older-database", site -> {
                site.audit(CODE, null, null, lost.size() + " changes are known to be lost");
                return moved.repeating(lost, Instant.ofEpochMilli(savedTime), site);
            });
            highWater.changes.remove(new HashSet<>(lost));
            return done;
        } finally {
            session.close();
        }
    }

    /** Ends a batch that was begun unchecked. The database can be served only with {@code measures} taken. */
    static Recovery commit(WriterSession session, String actor, Function<Site, Recovery> measures) {
        session.accept();
        Recovery done = new KeyService(withinBatch(session)).administer(actor, measures);
        session.commit();
        return done;
    }

    private static Store withinBatch(WriterSession session) {
        return new Store() {
            @Override
            public <T> T transact(Function<Transaction, T> work) {
                Job<T> job = new Job<>(work);
                session.run(job);
                job.release();
                return job.outcome();
            }
        };
    }
}
