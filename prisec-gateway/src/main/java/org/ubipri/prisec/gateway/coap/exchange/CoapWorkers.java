package org.ubipri.prisec.gateway.coap.exchange;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.util.Futures;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Runs what may block. Each method calls {@code done} with the result, or else {@code failed}, on the node's thread.
 * There are three pools, so that neither a flood of requests nor a slow broker holds up notifications.
 */
public final class CoapWorkers {
    private static final Logger LOG = LoggerFactory.getLogger(CoapWorkers.class);
    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);
    private static final long CLOSE_SECONDS = 2;

    /** Many at once, because the key service puts those that wait together into one commit. {@code Uploads} bounds it. */
    private final ThreadPoolExecutor requests = pool("prisec-coap-request", 64);

    // The number of observers bounds these two: each has one task at a time.
    private final ThreadPoolExecutor checks = pool("prisec-coap-rights", 4);
    private final ThreadPoolExecutor subscriptions = pool("prisec-coap-subscribe", 4);

    private final Executor node;
    private long warnedAt = System.nanoTime() - BETWEEN_WARNINGS.toNanos();

    public CoapWorkers(Executor node) {
        this.node = node;
    }

    public <T> void request(Supplier<T> work, Consumer<T> done, Runnable failed) {
        run(requests, work, done, failed);
    }

    /** As {@link #request}, for work that needs no thread of ours. */
    public <T> void begin(Supplier<CompletionStage<T>> work, Consumer<T> done, Runnable failed) {
        CompletionStage<T> outcome;
        try {
            outcome = work.get();
        } catch (RuntimeException e) {
            outcome = CompletableFuture.failedFuture(e);
        }
        await(outcome, done, failed);
    }

    /** Makes a call of the key service, and gives what its callback is going to hear. */
    public static <T> CompletableFuture<T> outcomeOf(Consumer<Callback<T>> call) {
        CompletableFuture<Supplier<T>> ended = new CompletableFuture<>();
        call.accept(ended::complete);
        return ended.thenApply(Supplier::get);
    }

    public <T> void check(Supplier<T> work, Consumer<T> done, Runnable failed) {
        run(checks, work, done, failed);
    }

    public <T> void subscribe(Supplier<T> work, Consumer<T> done, Runnable failed) {
        run(subscriptions, work, done, failed);
    }

    /** As {@link #subscribe}, for work that has no result; any thread may call it, after {@link #close} too. */
    public void inBackground(Runnable work) {
        try {
            subscriptions.execute(work);
        } catch (RejectedExecutionException closed) {
            work.run();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are passed on.
    public <T> void await(CompletionStage<T> work, Consumer<T> done, Runnable failed) {
        work.whenComplete((result, failure) -> node.execute(() -> {
            if (failure == null) {
                done.accept(result);
            } else {
                warn(String.valueOf(Futures.unwrap(failure)));
                failed.run();
            }
        }));
    }

    /** Lets running calls finish: an interrupt could close the store's file under them. */
    public void close() {
        requests.getQueue().clear();
        List<ThreadPoolExecutor> pools = List.of(requests, checks, subscriptions);
        pools.forEach(ThreadPoolExecutor::shutdown);
        try {
            for (ThreadPoolExecutor pool : pools) {
                pool.awaitTermination(CLOSE_SECONDS, SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private <T> void run(Executor pool, Supplier<T> work, Consumer<T> done, Runnable failed) {
        try {
            await(CompletableFuture.supplyAsync(work, pool), done, failed);
        } catch (RejectedExecutionException closed) {
            failed.run();
        }
    }

    public void warn(String cause) {
        if (CoapLimits.hasPassed(BETWEEN_WARNINGS, warnedAt)) {
            warnedAt = System.nanoTime();
            LOG.warn("CoAP clients are being told to try again: {}", cause);
        }
    }

    private static ThreadPoolExecutor pool(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, 30, SECONDS, new LinkedBlockingQueue<>(), DaemonThreads.named(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
