package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;

/** A completion that a thread can wait for. Android 5 has no CompletableFuture. */
public final class AwaitedCompletion implements Completion {
    private final CountDownLatch done = new CountDownLatch(1);
    private volatile boolean agreed;
    private volatile @Nullable PrisecException refusal;

    @Override
    public void completed(boolean brokerAgreed) {
        agreed = brokerAgreed;
        done.countDown();
    }

    @Override
    public void refused(PrisecException failure) {
        refusal = failure;
        done.countDown();
    }

    /** Whether the broker has agreed before the time passed or the thread was interrupted. */
    public boolean await(long millis) {
        try {
            return done.await(millis, MILLISECONDS) && agreed;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Whether the broker has agreed. It waits through interrupts, until the answer comes or the connection ends. */
    public boolean join() {
        boolean interrupted = false;
        while (done.getCount() > 0) {
            await(Long.MAX_VALUE);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return agreed;
    }

    /** Null unless the broker has refused. */
    public @Nullable PrisecException refusal() {
        return refusal;
    }
}
