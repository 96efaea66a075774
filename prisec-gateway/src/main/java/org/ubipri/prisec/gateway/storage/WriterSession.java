package org.ubipri.prisec.gateway.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one connection that writes, with the caches that are only as good as its view of the data. */
final class WriterSession {
    private static final Logger LOG = LoggerFactory.getLogger(WriterSession.class);

    private final Engine engine;
    private final MasterKey masterKey;
    private final Connection connection;
    private final Sql sql;
    private final Engine.Commits commits;
    private final History history;
    private JdbcRecords records;
    private boolean begun;
    private long syncedWrites;

    /** Takes the connection over. */
    WriterSession(Engine engine, MasterKey masterKey, HighWaterMark highWater, Connection connection)
            throws SQLException {
        this.engine = engine;
        this.masterKey = masterKey;
        this.connection = connection;
        connection.setAutoCommit(false);
        this.commits = engine.writeOn(connection);
        this.sql = new Sql(connection);
        this.history = new History(sql, commits, highWater);
        this.records = new JdbcRecords(sql, masterKey, engine);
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

    /** Throws {@link OlderDatabaseException} unless the database has all that was acknowledged. */
    void begin() {
        if (commits.begin() || !begun) {
            begun = true;
            records = new JdbcRecords(sql, masterKey, engine);
            try {
                history.check();
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            adoptMasterKey();
        }
    }

    /** Begins a batch on a database that may be older. It must not be committed without {@link #accept}. */
    Sql beginUnchecked() {
        commits.begin();
        adoptMasterKey();
        return sql;
    }

    void accept() {
        history.accept();
    }

    /** Within a batch, since two gateways may find a new database at the same moment. */
    private void adoptMasterKey() {
        Optional<byte[]> stored = MasterKey.storedCheckValue(sql);
        if (stored.isEmpty()) {
            sql.update("INSERT INTO master_key (id, check_value) VALUES (1, ?)", (Object) masterKey.checkValue());
        } else if (!masterKey.made(stored.get())) {
            throw new StoreException("the database has another master key now; restart with that one");
        }
    }

    /** Runs one transaction of a batch. If it fails, only its own writes are undone. */
    void run(Job<?> job) {
        long writesBefore = sql.writes();
        int changesBefore = sql.changes.size();
        sql.savepointBeforeNext();
        if (!job.run(records)) {
            sql.update("ROLLBACK TO SAVEPOINT job");
            sql.changes.subList(changesBefore, sql.changes.size()).clear();
            if (sql.writes() != writesBefore) {
                records = new JdbcRecords(sql, masterKey, engine);
            }
        }
    }

    /** Returns whether anything had been written, and so was synced. */
    boolean commit() {
        try {
            boolean wrote = sql.writes() != syncedWrites;
            history.commit(wrote, records.nextKeyId() - 1);
            syncedWrites = sql.writes();
            return wrote;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Whatever is not committed is dropped. */
    void close() {
        try (connection) {
            commits.close();
            connection.rollback();
        } catch (SQLException e) {
            LOG.debug("The database had already gone", e);
        }
    }
}
