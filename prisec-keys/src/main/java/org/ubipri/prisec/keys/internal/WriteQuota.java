package org.ubipri.prisec.keys.internal;

import java.util.Map;
import org.ubipri.prisec.internal.RecentMap;
import org.ubipri.prisec.internal.TokenBucket;

/** Keeps one device from filling the store with keys. */
final class WriteQuota {
    private static final int DEVICES_REMEMBERED = 10_000;

    private final Limits limits;
    private final Map<String, TokenBucket> buckets = new RecentMap<>(DEVICES_REMEMBERED);

    WriteQuota(Limits limits) {
        this.limits = limits;
    }

    synchronized boolean tryTake(String device, long now) {
        return buckets.computeIfAbsent(
                        device, any -> new TokenBucket(limits.writesPerSecond(), limits.writeBurst(), now))
                .tryTake(now);
    }

    int activeKeys() {
        return limits.activeKeys();
    }

    String describeRate() {
        return "over the limit of " + limits.writesPerSecond() + " new keys a second, in bursts of "
                + limits.writeBurst();
    }
}
