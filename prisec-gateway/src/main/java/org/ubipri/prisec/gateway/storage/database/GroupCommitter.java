package org.ubipri.prisec.gateway.storage.database;

import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.rollback.OlderDatabaseException;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * The one thread that runs transactions. It takes all that are waiting, runs each, commits and syncs once, and
 * only then lets their callers go. So the busier the gateway, the more transactions share a sync.
 */
final class GroupCommitter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupCommitter.class);
    private static final int LARGEST_BATCH = 256;

    private final Supplier<WriterSession> sessions;
    private final Timer commits;
    private final DistributionSummary batches;
    private final BlockingQueue<PendingTransaction<?>> waiting = new LinkedBlockingQueue<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor(DaemonThreads.named("prisec-store"));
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

        WriterSession first = sessions.get();
        try {
            first.begin();
            first.commit();
        } catch (RuntimeException e) {
            first.close();
            throw e;
        }
        session = first;
    }

    <T> PendingTransaction<T> submit(Function<Store.Transaction, T> work) {
        PendingTransaction<T> transaction = new PendingTransaction<>(work);
        synchronized (this) {
            requireOpen();
            waiting.add(transaction);
            thread.execute(this::runWaiting);
        }
        return transaction;
    }

    boolean isFailing() {
        return failing;
    }

    /** For those who read on a connection of their own. */
    void requireReadable() {
        requireOpen();
        if (older) {
            throw OlderDatabaseException.forCallers();
        }
    }

    private void requireOpen() {
        if (thread.isShutdown()) {
            throw new StoreException("the gateway is stopping");
        }
    }

    @Override
    public void close() {
        CompletableFuture<Void> closed;
        synchronized (this) {
            if (thread.isShutdown()) {
                return;
            }
            closed = CompletableFuture.runAsync(this::endSession, thread);
            thread.shutdown();
        }
        closed.join();
    }

    private void runWaiting() {
        List<PendingTransaction<?>> batch = new ArrayList<>();
        if (waiting.drainTo(batch, LARGEST_BATCH) == 0) {
            return;
        }
        try {
            commit(batch);
            batch.forEach(PendingTransaction::release);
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

    private void commit(List<PendingTransaction<?>> batch) {
        WriterSession open = session == null ? sessions.get() : session;
        session = open;
        open.begin();
        older = false;
        batch.forEach(open::run);
        long began = System.nanoTime();
        if (open.commit()) {
            commits.record(System.nanoTime() - began, TimeUnit.NANOSECONDS);
            batches.record(batch.size());
            if (failing) {
                LOG.warn("The database works again");
            }
            failing = false;
        }
    }

    private void endSession() {
        WriterSession ending = session;
        session = null;
        if (ending != null) {
            ending.close();
        }
    }
}
