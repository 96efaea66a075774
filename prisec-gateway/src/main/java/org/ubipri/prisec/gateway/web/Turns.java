package org.ubipri.prisec.gateway.web;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpHeaders;

/** Lets each token run a few calls at once, so that another's call never queues behind more than those. */
final class Turns {
    static final int AT_ONCE = 16;

    private final int mostInHand;
    private final Duration patience;
    private final Map<String, Share> byToken = new HashMap<>();

    private static final class Share {
        final Semaphore running = new Semaphore(AT_ONCE, true);
        final Map<Semaphore, Semaphore> placeInQueue = new ConcurrentHashMap<>();
        int inHand;
    }

    /** One call's place. Closing gives it back. */
    final class Turn implements AutoCloseable {
        private final String token;
        private final Share share;
        private boolean running;

        private Turn(String token, Share share) {
            this.token = token;
            this.share = share;
        }

        /** Waits until fewer than {@link #AT_ONCE} of the token's calls run. */
        void await() {
            acquire(share.running, 1, "this token has " + AT_ONCE + " calls running");
            running = true;
        }

        /** Waits for what all tokens share. A token has one place in each queue, so they are served in rotation. */
        void awaitShared(Semaphore shared, int permits, String shortage) {
            Semaphore place = share.placeInQueue.computeIfAbsent(shared, first -> new Semaphore(1, true));
            acquire(place, 1, shortage);
            try {
                acquire(shared, permits, shortage);
            } finally {
                place.release();
            }
        }

        @Override
        public void close() {
            if (running) {
                share.running.release();
            }
            synchronized (byToken) {
                if (--share.inHand == 0) {
                    byToken.remove(token);
                }
            }
        }
    }

    /** {@code mostInHand} counts a token's calls that run and those that wait. */
    Turns(int mostInHand, Duration patience) {
        this.mostInHand = mostInHand;
        this.patience = patience;
    }

    Turn join(String token) {
        synchronized (byToken) {
            Share share = byToken.computeIfAbsent(token, first -> new Share());
            if (share.inHand == mostInHand) {
                throw busy("this token has " + mostInHand + " calls in hand (half of prisec.limits.rest-connections)");
            }
            share.inHand++;
            return new Turn(token, share);
        }
    }

    private void acquire(Semaphore semaphore, int permits, String shortage) {
        try {
            if (!semaphore.tryAcquire(permits, patience.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy(shortage);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw busy("the gateway is stopping");
        }
    }

    private static Problem busy(String shortage) {
        return new Problem(Problem.Code.BUSY, shortage + "; nothing was done, so send the call again")
                .withHeader(HttpHeaders.RETRY_AFTER, "1");
    }
}
