package org.ubipri.prisec.gateway.storage.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.records.ReadOnlyRecords;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;

/** The connection that only reads, with caches of its own, which hold nothing but what is committed. */
final class ReaderSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReaderSession.class);

    private final Connection connection;
    private final Engine.Snapshots snapshots;
    private final HighWaterMark highWater;
    private final Supplier<ReadOnlyRecords> newRecords;
    private final Sql sql;
    private ReadOnlyRecords records;

    /** Takes the connection over. */
    ReaderSession(
            Engine engine,
            MasterKey masterKey,
            HighWaterMark highWater,
            Connection connection,
            Engine.Snapshots snapshots) {
        this.connection = connection;
        this.snapshots = snapshots;
        this.highWater = highWater;
        this.sql = new Sql(connection);
        this.newRecords = () -> new ReadOnlyRecords(sql, masterKey, engine);
        this.records = newRecords.get();
    }

    /** Runs them on one snapshot, and returns those that came to an end without writing or failing. */
    Set<PendingTransaction<?>> run(List<PendingTransaction<?>> batch) throws SQLException {
        Mark marked = highWater.file.mark();
        try {
            snapshots.begin().ifPresent(stale -> follow(stale, marked));
            return batch.stream()
                    .filter(transaction -> transaction.run(records))
                    .collect(Collectors.toSet());
        } finally {
            snapshots.end();
        }
    }

    boolean isShared() {
        return snapshots.isShared();
    }

    private void follow(StaleEntries stale, Mark marked) {
        if (stale.isEverything()) {
            records = newRecords.get();
        }
        records.evict(stale);
        if (isShared() && !RollbackGuard.covers(sql, highWater, marked)) {
            throw new StoreException("the database has lost commits");
        }
    }

    @Override
    public void close() {
        snapshots.close();
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("The database had already gone", e);
        }
    }
}
