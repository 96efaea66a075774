package org.ubipri.prisec.gateway.storage;

import java.sql.Connection;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one connection that writes, with the caches that are only as good as its view of the data. */
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private final Engine engine;
    private final MasterKey masterKey;
    private final Connection connection;
    private final Sql sql;
    private final Engine.Commits commits;
    private JdbcRecords records;
    private long syncedWrites;

    private Session(Engine engine, MasterKey masterKey, Connection connection) throws SQLException {
        this.engine = engine;
        this.masterKey = masterKey;
        this.connection = connection;
        this.commits = engine.writeOn(connection);
        this.sql = new Sql(connection);
        this.records = new JdbcRecords(sql, masterKey, engine);
    }

    static Session open(Engine engine, MasterKey masterKey) {
        try {
            Connection connection = engine.connect();
            try {
                connection.setAutoCommit(false);
                return new Session(engine, masterKey, connection);
            } catch (SQLException | StoreException e) {
                connection.close();
                throw e;
            }
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    void begin() {
        if (commits.begin()) {
            records = new JdbcRecords(sql, masterKey, engine);
            if (MasterKey.storedCheckValue(sql)
                    .filter(value -> !masterKey.made(value))
                    .isPresent()) {
                throw new StoreException("the database has another master key now; restart with that one");
            }
        }
    }

    /** Runs one transaction of a batch. If it fails, only its own writes are undone. */
    void run(Job<?> job) {
        long writesBefore = sql.writes();
        sql.savepointBeforeNext();
        if (!job.run(records)) {
            sql.update("ROLLBACK TO SAVEPOINT job");
            if (sql.writes() != writesBefore) {
                records = new JdbcRecords(sql, masterKey, engine);
            }
        }
    }

    /** Returns whether anything had been written, and so was synced. */
    boolean commit() {
        try {
            boolean wrote = sql.writes() != syncedWrites;
            commits.commit(wrote);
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
