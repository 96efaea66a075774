package org.ubipri.prisec.gateway.web.limits;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpHeaders;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.web.Problem;

/** Lets each token run a few calls at once, so that another's call never queues behind more than those. */
public final class TokenConcurrency {
    public static final int AT_ONCE = 16;

    private final int mostInHand;
    private final Duration patience;
    private final Map<String, Share> byToken = new HashMap<>();

    private static final class Share {
        final Semaphore running = new Semaphore(AT_ONCE, true);
        final Map<Semaphore, Semaphore> placeInQueue = new ConcurrentHashMap<>();
        int inHand;
    }

    /** One call's place. Closing gives it back. */
    public final class Turn implements AutoCloseable {
        private final String token;
        private final Share share;
        private final Duration patience;
        private boolean running;

        private Turn(String token, Share share, Duration patience) {
            this.token = token;
            this.share = share;
            this.patience = patience;
        }

        /** Waits until fewer than {@link #AT_ONCE} of the token's calls run. */
        public void await() {
            acquire(share.running, 1, "this token has " + AT_ONCE + " calls running");
            running = true;
        }

        /** Waits for what all tokens share. A token has one place in each queue, so they are served in rotation. */
        void awaitShared(Semaphore shared, int permits, String shortage) {
            Semaphore place = takePlaceFor(shared, shortage);
            try {
                acquire(shared, permits, shortage);
            } finally {
                place.release();
            }
        }

        /** The same for memory that other ways share too. Only the call that holds {@code line} waits among them. */
        Allowance.Claim awaitShared(Semaphore line, Allowance memory, long bytes, String shortage) {
            Semaphore place = takePlaceFor(line, shortage);
            try {
                acquire(line, 1, shortage);
                try {
                    return granted(memory.ask(bytes, () -> {}), shortage);
                } finally {
                    line.release();
                }
            } finally {
                place.release();
            }
        }

        private Semaphore takePlaceFor(Semaphore shared, String shortage) {
            Semaphore place = share.placeInQueue.computeIfAbsent(shared, first -> new Semaphore(1, true));
            acquire(place, 1, shortage);
            return place;
        }

        private Allowance.Claim granted(Allowance.Claim claim, String shortage) {
            try {
                if (claim.await(patience)) {
                    return claim;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            claim.close();
            throw busy(shortage);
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
    public TokenConcurrency(int mostInHand, Duration patience) {
        this.mostInHand = mostInHand;
        this.patience = patience;
    }

    public Turn join(String token) {
        synchronized (byToken) {
            Share share = byToken.computeIfAbsent(token, first -> new Share());
            if (share.inHand >= mostInHand) {
                throw busy("this token has " + mostInHand + " calls in hand (half of prisec.limits.rest-connections)");
            }
            share.inHand++;
            return new Turn(token, share, patience);
        }
    }

    /** For a call that its sender never repeats. It is not refused, and waits for what is shared as long as it takes. */
    public Turn joinWithoutLimit(String token) {
        synchronized (byToken) {
            Share share = byToken.computeIfAbsent(token, first -> new Share());
            share.inHand++;
            return new Turn(token, share, Duration.ofMillis(Long.MAX_VALUE));
        }
    }

    private static Problem busy(String shortage) {
        return new Problem(Problem.Code.BUSY, shortage + "; nothing was done, so send the call again")
                .withHeader(HttpHeaders.RETRY_AFTER, "1");
    }
}
