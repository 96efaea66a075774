package org.ubipri.prisec.gateway.web.limits;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.ubipri.prisec.gateway.memory.Allowance;
import org.ubipri.prisec.gateway.web.Problem;

/** Lets each token run a few calls at once, so that another token's call never queues behind more than those. */
public final class TokenConcurrency {
    public static final int AT_ONCE = 16;

    private final int maxCalls;
    private final Duration maxWait;
    private final Map<String, TokenState> byToken = new HashMap<>();

    private static final class TokenState {
        final Semaphore running = new Semaphore(AT_ONCE, true);
        final Map<Allowance, Semaphore> placeInQueue = new ConcurrentHashMap<>();
        int calls;
    }

    /** One call's place among its token's calls. Closing gives it back. */
    public final class Permit implements AutoCloseable {
        private final String token;
        private final TokenState state;
        private final Duration timeout;
        private boolean running;

        private Permit(String token, TokenState state, Duration timeout) {
            this.token = token;
            this.state = state;
            this.timeout = timeout;
            state.calls++;
        }

        /** Waits until fewer than {@link #AT_ONCE} of the token's calls run. */
        public void awaitStart() {
            acquire(state.running, "this token has " + AT_ONCE + " calls running");
            running = true;
        }

        /** Only one call of a token waits for an allowance at a time, so tokens are served in rotation. */
        Allowance.Claim inRotation(Allowance allowance, String shortage, Supplier<Allowance.Claim> waiting) {
            Semaphore place = state.placeInQueue.computeIfAbsent(allowance, first -> new Semaphore(1, true));
            acquire(place, shortage);
            try {
                return waiting.get();
            } finally {
                place.release();
            }
        }

        Allowance.Claim await(Allowance allowance, long bytes, String shortage) {
            Allowance.Claim claim = allowance.ask(bytes, () -> {});
            try {
                if (claim.await(timeout)) {
                    return claim;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            claim.close();
            throw busy(shortage);
        }

        private void acquire(Semaphore semaphore, String shortage) {
            try {
                if (!semaphore.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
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
                state.running.release();
            }
            synchronized (byToken) {
                if (--state.calls == 0) {
                    byToken.remove(token);
                }
            }
        }
    }

    /** {@code maxCalls} counts a token's calls that run and those that wait. */
    public TokenConcurrency(int maxCalls, Duration maxWait) {
        this.maxCalls = maxCalls;
        this.maxWait = maxWait;
    }

    public Permit admit(String token) {
        synchronized (byToken) {
            TokenState state = byToken.computeIfAbsent(token, first -> new TokenState());
            if (state.calls >= maxCalls) {
                throw busy("this token has " + maxCalls
                        + " calls running or waiting (half of prisec.limits.rest-connections)");
            }
            return new Permit(token, state, maxWait);
        }
    }

    /** For a call that its sender never repeats. It is not refused, and waits for memory as long as it takes. */
    public Permit admitWithoutLimit(String token) {
        synchronized (byToken) {
            TokenState state = byToken.computeIfAbsent(token, first -> new TokenState());
            return new Permit(token, state, Duration.ofMillis(Long.MAX_VALUE));
        }
    }

    private static Problem busy(String shortage) {
        return new Problem(Problem.Code.BUSY, shortage + "; nothing was done, so send the call again").retryShortly();
    }
}
