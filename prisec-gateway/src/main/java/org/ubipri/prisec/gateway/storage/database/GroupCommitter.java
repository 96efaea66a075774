package org.ubipri.prisec.gateway.storage.database;

import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.rollback.OlderDatabaseException;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;

/**
 * Runs the transactions that may write, on one thread. It takes all that are waiting, runs each, commits and syncs once,
 * and only then lets their callers go. So the busier the gateway, the more transactions share a sync.
 */
final class GroupCommitter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupCommitter.class);

    private final Supplier<WriterSession> sessions;
    private final Timer commits;
    private final DistributionSummary batches;
    private final BatchThread thread = new BatchThread("prisec-store", this::run);
    private final SnapshotReader reader = new SnapshotReader(thread::add);
    private @Nullable WriterSession session;
    private volatile boolean failing;
    private volatile boolean older;

    GroupCommitter(Supplier<WriterSession> sessions, MeterRegistry meters) {
        this.sessions = sessions;
        this.commits = Timer.builder("prisec.store.commit")
                .description("Committing and syncing a batch that wrote")
                .publishPercentileHistogram()
                .minimumExpectedValue(Duration.ofNanos(100_000))
                .register(meters);
        this.batches = DistributionSummary.builder("prisec.store.batch")
                .description("Transactions that shared a sync")
                .register(meters);

        try {
            connect();
        } catch (RuntimeException e) {
            endSession();
            throw e;
        }
    }

    <T> PendingTransaction<T> submit(LockPlan plan, Function<Store.Transaction, T> work) {
        PendingTransaction<T> transaction = new PendingTransaction<>(plan, work);
        if (plan.readFirst()) {
            reader.submit(transaction);
        } else {
            thread.add(transaction);
        }
        return transaction;
    }

    boolean isFailing() {
        return failing;
    }

    /** For those who read on a connection of their own. */
    void requireReadable() {
        thread.requireOpen();
        if (older) {
            throw OlderDatabaseException.forCallers();
        }
    }

    @Override
    public void close() {
        reader.close();
        thread.close(this::endSession);
    }

    private void run(List<PendingTransaction<?>> batch) {
        try {
            List<PendingTransaction<?>> ended = commit(batch);
            batch.removeAll(new HashSet<>(ended));
            thread.addAgain(batch);
            ended.forEach(PendingTransaction::release);
        } catch (RuntimeException | Error e) {
            StoreException failure = asStoreException(e);
            boolean isOlder = failure instanceof OlderDatabaseException;
            // After a failover it follows an outage, which has been logged already.
            if (!failing || (isOlder && !older)) {
                LOG.error("Requests are refused for now: {}", failure.getMessage());
            }
            failing = true;
            older = older || isOlder;
            StoreException told = isOlder ? OlderDatabaseException.forCallers() : failure;
            try {
                endSession();
            } finally {
                batch.forEach(transaction -> transaction.fail(told));
            }
        }
    }

    /** A file that cannot be written, such as the high-water mark, is named in its own message. */
    private static StoreException asStoreException(Throwable failure) {
        return failure instanceof StoreException known
                ? known
                : new StoreException(
                        failure instanceof UncheckedIOException
                                ? String.valueOf(failure.getMessage())
                                : "the database failed",
                        failure);
    }

    /** Returns those that have ended. The others lack their locks as yet. */
    private List<PendingTransaction<?>> commit(List<PendingTransaction<?>> batch) {
        WriterSession open = connect();
        older = false;
        List<PendingTransaction<?>> ended = open.run(batch);
        long began = System.nanoTime();
        if (open.commit()) {
            commits.record(System.nanoTime() - began, TimeUnit.NANOSECONDS);
            batches.record(ended.size());
            if (failing) {
                LOG.warn("The database works again");
            }
            failing = false;
        }
        return ended;
    }

    /** The reader comes second, once a batch has checked the database. */
    private WriterSession connect() {
        WriterSession open = session;
        if (open == null) {
            open = sessions.get();
            session = open;
            open.begin();
            open.commit();
        }
        reader.connectIfNeeded(open::openReader);
        return open;
    }

    private void endSession() {
        reader.disconnect();
        WriterSession ending = session;
        session = null;
        if (ending != null) {
            ending.close();
        }
    }
}
