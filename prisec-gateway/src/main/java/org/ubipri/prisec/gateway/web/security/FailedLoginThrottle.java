package org.ubipri.prisec.gateway.web.security;

import java.util.Map;
import java.util.function.LongSupplier;
import org.ubipri.prisec.gateway.peers.Networks;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.spi.util.TokenBucket;

/**
 * Slows the guessing of tokens, by client address. Past its burst an address learns the outcome of one guess a second,
 * right or wrong. One that has been right before is let in, so a faulty neighbour behind the same proxy shuts nobody out.
 */
final class FailedLoginThrottle {
    static final int REMEMBERED_ADDRESSES = 10_000;

    private final int burst;
    private final LongSupplier clock;
    private final Map<String, TokenBucket> byAddress = new LruMap<>(REMEMBERED_ADDRESSES);
    private final Map<String, Boolean> rightBefore = new LruMap<>(REMEMBERED_ADDRESSES);

    FailedLoginThrottle(int burst, LongSupplier clock) {
        this.burst = burst;
        this.clock = clock;
    }

    synchronized boolean mayLearnOutcome(String address, boolean isRight) {
        if (isRight && rightBefore.getOrDefault(Networks.shortened(address), false)) {
            return true;
        }
        long now = clock.getAsLong();
        boolean allowed = byAddress
                .computeIfAbsent(Networks.of(address), first -> new TokenBucket(1, burst, now))
                .tryTake(now);
        if (allowed && isRight) {
            rightBefore.put(Networks.shortened(address), true);
        }
        return allowed;
    }
}
