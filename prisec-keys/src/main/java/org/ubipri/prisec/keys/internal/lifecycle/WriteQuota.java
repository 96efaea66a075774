package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.Map;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.spi.util.TokenBucket;

/** Keeps one device from filling the store with keys. */
public final class WriteQuota {
    private static final int DEVICES_REMEMBERED = 10_000;

    private final DeviceLimits limits;
    private final Map<String, TokenBucket> buckets = new LruMap<>(DEVICES_REMEMBERED);

    public WriteQuota(DeviceLimits limits) {
        this.limits = limits;
    }

    public synchronized boolean tryTake(String device, long now) {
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
