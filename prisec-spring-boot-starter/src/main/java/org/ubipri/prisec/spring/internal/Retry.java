package org.ubipri.prisec.spring.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** Repeats an attempt on its own thread until it succeeds, with the pauses of a client that reconnects. */
public final class Retry {
    private static final Log LOG = LogFactory.getLog(Retry.class);
    private static final long PAUSE_MILLIS = 2000;
    private static final long PAUSE_AFTER_REFUSAL_MILLIS = 10_000;

    private final String action;
    private final Runnable attempt;
    private final CountDownLatch tried = new CountDownLatch(1);
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private volatile @Nullable RuntimeException failure;

    /** {@code action} is a verb, such as "connect". */
    public Retry(String action, Runnable attempt) {
        this.action = action;
        this.attempt = attempt;
    }

    /**
     * Returns when the first attempt has ended, or after {@code patience}. If that attempt throws anything but a {@link
     * PrisecException}, no gateway could mend it, and so this throws it too.
     */
    public void start(Duration patience) {
        DaemonThreads.named("prisec-" + action).newThread(this::repeat).start();
        RuntimeException first = await(tried, patience.toMillis()) ? failure : null;
        if (first != null && !(first instanceof PrisecException)) {
            cancel();
            throw first;
        }
    }

    /** An attempt that is under way still ends. */
    public void cancel() {
        cancelled.countDown();
    }

    /** Why there has been no success yet. */
    public PrisecException failure() {
        return explain(failure);
    }

    /** Takes what an attempt threw, or null before the first has ended. */
    public static PrisecException explain(@Nullable RuntimeException failure) {
        if (failure instanceof PrisecException known) {
            return known;
        }
        return new PrisecException(
                Reason.UNREACHABLE, failure == null ? "the gateway has not answered yet" : failure.toString());
    }

    private void repeat() {
        while (true) {
            try {
                attempt.run();
                if (failure != null) {
                    LOG.info("PRISEC could now " + action);
                }
                tried.countDown();
                return;
            } catch (RuntimeException e) {
                logIfNew(e);
                failure = e;
                tried.countDown();
                if (await(cancelled, pauseAfter(e))) {
                    return;
                }
            }
        }
    }

    private void logIfNew(RuntimeException latest) {
        RuntimeException earlier = failure;
        boolean isNew = earlier == null
                ? latest instanceof PrisecException
                : !Objects.equals(earlier.getMessage(), latest.getMessage());
        if (isNew && cancelled.getCount() > 0) {
            LOG.warn("PRISEC keeps trying to " + action + ": " + latest.getMessage());
        }
    }

    /** Jittered, so that applications do not all come back at once. */
    private static long pauseAfter(RuntimeException failure) {
        long longest = ConnectFailures.isPermanent(failure) ? PAUSE_AFTER_REFUSAL_MILLIS : PAUSE_MILLIS;
        return ThreadLocalRandom.current().nextLong(longest / 2, longest);
    }

    /** An interrupt ends the wait as the latch would. */
    private static boolean await(CountDownLatch latch, long millis) {
        try {
            return latch.await(millis, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
