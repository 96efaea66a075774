package org.ubipri.prisec.gateway.storage.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.records.JdbcRecords;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.trail.TrailHead;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Store;

/** The one connection that writes, with the caches that are only as good as its view of the data. */
public final class WriterSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WriterSession.class);

    private final Engine engine;
    private final MasterKey masterKey;
    private final Connection connection;
    private final Sql sql;
    private final Engine.Commits commits;
    private final HighWaterMark highWater;
    private final RollbackGuard guard;
    private final TrailWriter trail;
    /** The changes to the site that are recorded and not yet committed. */
    private final List<Event> changes = new ArrayList<>();

    private JdbcRecords records;
    private boolean begun;
    private long syncedWrites;

    /** Takes the connection over. */
    public WriterSession(Engine engine, MasterKey masterKey, HighWaterMark highWater, Connection connection)
            throws SQLException {
        this.engine = engine;
        this.masterKey = masterKey;
        this.connection = connection;
        connection.setAutoCommit(false);
        this.commits = engine.writeOn(connection);
        this.sql = new Sql(connection);
        this.guard = new RollbackGuard(sql, commits, highWater);
        this.highWater = highWater;
        this.trail = new TrailWriter(sql, masterKey);
        this.records = new JdbcRecords(sql, masterKey, engine, trail, changes);
    }

    static WriterSession open(Engine engine, MasterKey masterKey, HighWaterMark highWater) {
        try {
            Connection connection = engine.connect();
            try {
                return new WriterSession(engine, masterKey, highWater, connection);
            } catch (SQLException | StoreException e) {
                connection.close();
                throw e;
            }
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Throws {@code OlderDatabaseException} unless the database has all that was acknowledged. */
    void begin() {
        if (commits.begin() || !begun) {
            begun = true;
            records = new JdbcRecords(sql, masterKey, engine, trail, changes);
            try {
                guard.check();
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            adoptMasterKeyAndTrail(highWater.file.mark().lastEvent());
        }
    }

    /** Begins a batch on a database that may be older. Only {@link #acceptWith} may commit it. */
    public Sql beginUnchecked() {
        commits.begin();
        adoptMasterKeyAndTrail(Mark.LastEvent.NONE);
        return sql;
    }

    /** The id of the newest event in the audit trail, once a batch has begun. */
    public long lastEventId() {
        return trail.head().lastId();
    }

    /** Ends a batch that was begun unchecked, and starts a new epoch. {@code work} runs within that batch. */
    public <T> T acceptWith(Function<Store, T> work) {
        guard.accept();
        T result = work.apply(new Store() {
            @Override
            public <R> R transact(Function<Transaction, R> transaction) {
                PendingTransaction<R> pending = new PendingTransaction<>(transaction);
                run(pending);
                pending.release();
                return pending.outcome();
            }
        });
        commit();
        return result;
    }

    /** Within a batch, since two gateways may find a new database at the same moment. */
    private void adoptMasterKeyAndTrail(Mark.LastEvent marked) {
        Optional<byte[]> stored = Engine.checkValueIn(sql);
        if (stored.isPresent() && !masterKey.matches(stored.get())) {
            throw new StoreException("the database has another master key now; restart with that one");
        }
        trail.load(marked);
        if (stored.isEmpty()) {
            sql.update("INSERT INTO master_key (id, check_value) VALUES (1, ?)", (Object) masterKey.checkValue());
        }
    }

    /** Runs one transaction of a batch. If it fails, only its own writes are undone. */
    void run(PendingTransaction<?> transaction) {
        long writesBefore = sql.writes();
        int changesBefore = changes.size();
        TrailHead headBefore = trail.head();
        sql.savepointBeforeNext();
        if (!transaction.run(records)) {
            sql.update("ROLLBACK TO SAVEPOINT job");
            trail.rollBackTo(headBefore);
            changes.subList(changesBefore, changes.size()).clear();
            if (sql.writes() != writesBefore) {
                records = new JdbcRecords(sql, masterKey, engine, trail, changes);
            }
        }
    }

    /** Returns whether anything had been written, and so was synced. */
    boolean commit() {
        try {
            Mark.LastEvent lastEvent = trail.save();
            boolean wrote = sql.writes() != syncedWrites;
            guard.commit(wrote, records.nextKeyId() - 1, lastEvent, changes);
            changes.clear();
            syncedWrites = sql.writes();
            return wrote;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Whatever is not committed is dropped. */
    @Override
    public void close() {
        try (connection) {
            commits.close();
            connection.rollback();
        } catch (SQLException e) {
            LOG.debug("The database had already gone", e);
        }
    }
}
