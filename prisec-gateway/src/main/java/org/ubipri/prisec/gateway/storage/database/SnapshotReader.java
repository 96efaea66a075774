package org.ubipri.prisec.gateway.storage.database;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that answers from the last committed state, and so waits for no transaction. What it cannot finish goes to
 * the writer: a transaction that writes or fails, and all of them while it has no session. So only the writer reports
 * failures and recovers from them.
 */
final class SnapshotReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotReader.class);

    /** A shared database's snapshot costs more than several renewals, so under load the requests are left to gather. */
    private static final long LEAST_NANOS_BETWEEN_SNAPSHOTS = 400_000;

    private final BatchThread thread = new BatchThread("prisec-store-reader", this::run);
    private final Consumer<PendingTransaction<?>> writer;
    private volatile @Nullable ReaderSession session;

    SnapshotReader(Consumer<PendingTransaction<?>> writer) {
        this.writer = writer;
    }

    void submit(PendingTransaction<?> transaction) {
        thread.add(transaction);
    }

    /** For the writer's thread. */
    void connectIfNeeded(Supplier<ReaderSession> sessions) {
        if (session == null) {
            session = sessions.get();
        }
    }

    synchronized void disconnect() {
        ReaderSession ending = session;
        if (ending != null) {
            ending.close();
            session = null;
        }
    }

    /** Finishes the transactions that are waiting, or passes them on. The writer ends the session. */
    @Override
    public void close() {
        thread.close(() -> {});
    }

    private void run(List<PendingTransaction<?>> batch) {
        long began = System.nanoTime();
        Set<PendingTransaction<?>> ended = read(batch);
        for (PendingTransaction<?> transaction : batch) {
            if (ended.contains(transaction)) {
                transaction.release();
            } else {
                writer.accept(transaction);
            }
        }
        ReaderSession open = session;
        if (batch.size() > 1 && open != null && open.isShared()) {
            LockSupport.parkNanos(began + LEAST_NANOS_BETWEEN_SNAPSHOTS - System.nanoTime());
        }
    }

    private synchronized Set<PendingTransaction<?>> read(List<PendingTransaction<?>> batch) {
        ReaderSession open = session;
        try {
            return open == null ? Set.of() : open.run(batch);
        } catch (SQLException | RuntimeException | Error e) {
            LOG.debug("The reading connection has failed", e);
            disconnect();
            return Set.of();
        }
    }
}
