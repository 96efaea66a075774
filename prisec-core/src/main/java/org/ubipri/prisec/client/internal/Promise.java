package org.ubipri.prisec.client.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Delivery;

/** A result that comes later; the first one counts. Android 5 has no CompletableFuture. Thread-safe. */
public final class Promise<T> implements Delivery {
    private final CountDownLatch done = new CountDownLatch(1);
    private final List<Runnable> listeners = new ArrayList<>(1);
    private volatile @Nullable T value;
    private volatile @Nullable PrisecException failure;

    void complete(T result) {
        finish(result, null);
    }

    void fail(PrisecException exception) {
        finish(null, exception);
    }

    public void fail(Reason reason) {
        fail(new PrisecException(reason, reason.explanation()));
    }

    boolean isDone() {
        return done.getCount() == 0;
    }

    /** Returns whether it is done. */
    public boolean awaitAtMost(long millis) {
        if (isDone()) {
            return true;
        }
        NonBlockingThread.checkMayBlock();
        try {
            return done.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PrisecException(Reason.OUTCOME_UNKNOWN, "the wait for an outcome was interrupted", e);
        }
    }

    public T get() {
        await();
        return requireNonNull(value);
    }

    @Override
    public void await() {
        awaitAtMost(Long.MAX_VALUE);
        PrisecException cause = failure;
        if (cause != null) {
            // Made anew, so that its stack trace is the caller's.
            throw new PrisecException(cause.reason(), String.valueOf(cause.getMessage()));
        }
    }

    @Override
    public void whenDone(Runnable delivered, Consumer<PrisecException> failed) {
        Runnable listener = () -> {
            PrisecException cause = failure;
            Callbacks.runLogged(cause == null ? delivered : () -> failed.accept(cause));
        };
        synchronized (this) {
            if (!isDone()) {
                listeners.add(listener);
                return;
            }
        }
        listener.run();
    }

    private void finish(@Nullable T result, @Nullable PrisecException exception) {
        synchronized (this) {
            if (isDone()) {
                return;
            }
            value = result;
            failure = exception;
            done.countDown();
        }
        listeners.forEach(Runnable::run);
    }
}
