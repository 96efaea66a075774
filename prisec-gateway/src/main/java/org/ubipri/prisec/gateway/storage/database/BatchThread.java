package org.ubipri.prisec.gateway.storage.database;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** A thread that takes all the transactions that are waiting, a batch at a time. Thread-safe. */
final class BatchThread {
    private static final Logger LOG = LoggerFactory.getLogger(BatchThread.class);
    private static final int LARGEST_BATCH = 256;

    private final ExecutorService thread;
    private final Consumer<List<PendingTransaction<?>>> handler;
    private final Queue<PendingTransaction<?>> waiting = new ArrayDeque<>();
    private boolean running;

    BatchThread(String name, Consumer<List<PendingTransaction<?>>> handler) {
        this.thread = Executors.newSingleThreadExecutor(DaemonThreads.named(name));
        this.handler = handler;
    }

    synchronized void add(PendingTransaction<?> transaction) {
        requireOpen();
        waiting.add(transaction);
        if (!running) {
            running = true;
            thread.execute(this::runWaiting);
        }
    }

    /** For the handler. They go last, so that they hold up no others. */
    synchronized void addAgain(List<PendingTransaction<?>> transactions) {
        waiting.addAll(transactions);
    }

    void requireOpen() {
        if (thread.isShutdown()) {
            throw new StoreException("the gateway is stopping");
        }
    }

    /** Finishes the transactions that are waiting, and then runs {@code last}. */
    void close(Runnable last) {
        CompletableFuture<Void> closed;
        synchronized (this) {
            if (thread.isShutdown()) {
                return;
            }
            closed = CompletableFuture.runAsync(last, thread);
            thread.shutdown();
        }
        closed.join();
    }

    private void runWaiting() {
        for (List<PendingTransaction<?>> batch = take(); !batch.isEmpty(); batch = take()) {
            try {
                handler.accept(batch);
            } catch (RuntimeException | Error e) {
                LOG.error("A batch of transactions did not end cleanly", e);
            }
        }
    }

    private synchronized List<PendingTransaction<?>> take() {
        List<PendingTransaction<?>> batch = new ArrayList<>();
        while (batch.size() < LARGEST_BATCH && !waiting.isEmpty()) {
            batch.add(waiting.remove());
        }
        running = !batch.isEmpty();
        return batch;
    }
}
