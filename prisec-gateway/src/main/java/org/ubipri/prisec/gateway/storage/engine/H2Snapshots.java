package org.ubipri.prisec.gateway.storage.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.h2.engine.Constants;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;

/**
 * What the reading connection sees of H2, which shows a commit before it is durable. So the reader is held to the state
 * before each commit until that is published. It never waits for the commit, which can take long if it is large.
 */
final class H2Snapshots implements Engine.Snapshots {
    /** Fair, so that a busy reader does not keep the writer from committing. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private final Connection connection;
    private @Nullable StaleEntries unseen;
    private boolean held;
    private boolean closed;

    H2Snapshots(Connection connection) throws SQLException {
        this.connection = connection;
        try (Statement statement = connection.createStatement()) {
            // Otherwise H2 keeps a query's result from the old snapshot, and gives it again in the new. It still does
            // so for a subquery, which the reader must therefore not use.
            statement.execute("SET LAZY_QUERY_EXECUTION TRUE");
        }
        connection.setTransactionIsolation(Constants.TRANSACTION_SNAPSHOT);
    }

    @Override
    public Optional<StaleEntries> begin() {
        turn.lock();
        Optional<StaleEntries> stale = Optional.ofNullable(unseen);
        unseen = null;
        return stale;
    }

    @Override
    public void end() throws SQLException {
        try {
            if (!held) {
                connection.rollback();
            }
        } finally {
            turn.unlock();
        }
    }

    @Override
    public boolean isShared() {
        return false;
    }

    /** A transaction's first query fixes its view of every table. */
    void beforeCommit() throws SQLException {
        turn.lock();
        try {
            if (!closed) {
                try (Statement statement = connection.createStatement()) {
                    statement.executeQuery("SELECT id FROM master_key").next();
                }
                held = true;
            }
        } finally {
            turn.unlock();
        }
    }

    void afterCommit(StaleEntries stale) throws SQLException {
        turn.lock();
        try {
            if (!closed) {
                connection.rollback();
                held = false;
                unseen = unseen == null ? new StaleEntries() : unseen;
                unseen.addAll(stale);
            }
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        turn.lock();
        try {
            closed = true;
        } finally {
            turn.unlock();
        }
    }
}
