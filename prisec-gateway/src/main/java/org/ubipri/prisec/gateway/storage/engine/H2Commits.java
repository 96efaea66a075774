package org.ubipri.prisec.gateway.storage.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.keys.spi.link.HeapPlan;

/**
 * Makes H2's commits durable, and keeps its file small. Each commit writes tens of kilobytes to a new place, and by
 * default H2 reuses a place only after 45 seconds, hoping that the disk has caught up by then. We know when it has: so
 * space is reused at once, except what the last synced state needs, which is what a power cut would go back to.
 */
final class H2Commits implements Engine.Commits {
    private static final int SYNCS_BETWEEN_COMPACTIONS = 32;
    private static final int COMPACT_BELOW_PERCENT = 50;
    private static final int COMPACT_BYTES = 1 << 20;
    private static final int H2_CACHE_MEBIBYTES = 16;
    private static final long CACHE_BYTES = HeapPlan.OF_THIS_PROCESS.pageCacheBytes();

    private final Connection connection;
    private final @Nullable MVStore file;
    private MVStore.@Nullable TxCounter synced;
    private @Nullable H2Snapshots snapshots;
    private int syncs;

    /** The space of a database in memory or in another process is left alone. */
    H2Commits(Connection connection) throws SQLException {
        this.connection = connection;
        // What an earlier session failed to sync may be there to read.
        sync();
        file = connection.unwrap(JdbcConnection.class).getSession() instanceof SessionLocal local
                        && local.getDatabase().isPersistent()
                ? local.getDatabase().getStore().getMvStore()
                : null;
        if (file != null) {
            synced = file.registerVersionUsage();
            file.setRetentionTime(0);
            // Unless the URL has chosen a size. H2's own cannot hold the upper levels of a large site's indexes.
            if (file.getCacheSize() == H2_CACHE_MEBIBYTES) {
                file.setCacheSize((int) (CACHE_BYTES >> 10));
            }
        }
    }

    @Override
    public Engine.Snapshots readOn(Connection reader) throws SQLException {
        snapshots = new H2Snapshots(reader);
        return snapshots;
    }

    @Override
    public void commit(boolean wrote, StaleEntries stale) throws SQLException {
        if (wrote && snapshots != null) {
            snapshots.beforeCommit();
        }
        connection.commit();
        if (wrote) {
            sync();
            afterSync();
        }
    }

    @Override
    public void publish(StaleEntries stale) throws SQLException {
        if (snapshots != null) {
            snapshots.afterCommit(stale);
        }
    }

    /** By itself H2 writes a commit up to half a second later, and leaves syncing to the system. */
    private void sync() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("CHECKPOINT SYNC");
        }
    }

    /** Now and then moves the few live pages of old commits, so that their places come free. */
    private void afterSync() {
        if (file != null) {
            MVStore.TxCounter earlier = synced;
            synced = file.registerVersionUsage();
            file.deregisterVersionUsage(earlier);
            if (++syncs % SYNCS_BETWEEN_COMPACTIONS == 0) {
                file.compact(COMPACT_BELOW_PERCENT, COMPACT_BYTES);
            }
        }
    }

    @Override
    public void close() {
        if (file != null) {
            file.setRetentionTime(file.getFileStore().getDefaultRetentionTime());
            file.deregisterVersionUsage(synced);
        }
    }
}
