package org.ubipri.prisec.gateway.storage.database;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.backup.BackupWriter;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeySource;
import org.ubipri.prisec.gateway.storage.records.WritableRecords;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.spi.ModuleApi;

/** The key service's store in H2 or PostgreSQL, which also holds the gateway's own tables. Thread-safe. */
@ModuleApi
public final class Database implements Store, AutoCloseable {
    private final Engine engine;
    private final MasterKey key;
    private final boolean keyInData;
    private final GroupCommitter committer;

    private Database(Engine engine, MasterKey key, boolean keyInData, GroupCommitter committer) {
        this.key = key;
        this.keyInData = keyInData;
        this.engine = engine;
        this.committer = committer;
    }

    /**
     * Checks the master key, and only then creates or migrates the schema. Throws
     * {@code OlderDatabaseException} if the database is behind the high-water mark.
     *
     * @param url null for H2 in the data directory
     * @param masterKey null for the one in the data directory, which the first start makes
     */
    public static Database open(
            DataDirectory data, @Nullable String url, @Nullable MasterKeySource masterKey, MeterRegistry meters) {
        Engine engine = Engines.of(data, url);
        Optional<byte[]> checkValue = engine.checkValue();
        HighWaterMark highWater = new HighWaterMark(data, url, masterKey);
        if (checkValue.isEmpty() && data.hasBeenServed()) {
            throw highWater.empty();
        }
        return open(engine, MasterKeyFile.of(data, masterKey, checkValue), masterKey == null, highWater, meters);
    }

    /** For a command that has checked the master key already, and so need not fetch it again. */
    public static Database open(Engine engine, MasterKey key, HighWaterMark highWater) {
        return open(engine, key, false, highWater, new SimpleMeterRegistry());
    }

    private static Database open(
            Engine engine, MasterKey key, boolean keyInData, HighWaterMark highWater, MeterRegistry meters) {
        try (Connection keptOpen = engine.migrate(MigrationVersion.LATEST)) {
            Gauge.builder("prisec.store.size", engine::size)
                    .baseUnit("bytes")
                    .description("The database file")
                    .register(meters);
            return new Database(
                    engine,
                    key,
                    keyInData,
                    new GroupCommitter(() -> WriterSession.open(engine, key, highWater), meters));
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /**
     * Has the service hear of what the other gateways do, until the result is closed. Throws if there are any, and this
     * one or one of them has a broker of its own.
     */
    public AutoCloseable followReplicas(KeyService service, boolean ownBroker) {
        try {
            return engine.followReplicas(service, ownBroker);
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    @Override
    public <T> T transact(Function<Transaction, T> work) {
        return transact(LockPlan.SITE, work);
    }

    @Override
    public <T> void transact(Function<Transaction, T> work, Callback<T> callback) {
        transact(LockPlan.SITE, work, callback);
    }

    @Override
    public <T> T transact(LockPlan plan, Function<Transaction, T> work) {
        return committer.submit(plan, work).outcome();
    }

    @Override
    public <T> void transact(LockPlan plan, Function<Transaction, T> work, Callback<T> callback) {
        committer.submit(plan, work).whenReleased(callback);
    }

    /** A transaction on the audit trail alone. */
    public <T> T onTrail(Function<TrailWriter, T> work) {
        return transact(records -> work.apply(((WritableRecords) records).trail()));
    }

    /** Reads what is committed on a connection of its own, so that a long search holds up no key request. */
    public <T> T browse(Function<Sql, T> search) {
        committer.requireReadable();
        try (Connection connection = engine.connect()) {
            return search.apply(new Sql(connection));
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Writes everything as it is at one moment, while transactions go on. */
    public void backUp(OutputStream out) throws IOException {
        committer.requireReadable();
        try {
            BackupWriter.write(engine, key, keyInData, out);
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** After a failed commit only a write shows that it works again. */
    public boolean isUp() {
        try {
            return transact(LockPlan.READ, records -> {
                long time = records.savedTime();
                if (committer.isFailing()) {
                    records.saveTime(time);
                }
                return true;
            });
        } catch (StoreException e) {
            return false;
        }
    }

    /** Finishes the transactions that are waiting. */
    @Override
    public void close() {
        committer.close();
    }
}
