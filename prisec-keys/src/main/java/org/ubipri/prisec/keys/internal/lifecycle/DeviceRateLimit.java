package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.Map;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.spi.util.TokenBucket;

/** A token bucket for each device, which keeps one of them from filling the store. Thread-safe. */
public final class DeviceRateLimit {
    private static final int DEVICES_REMEMBERED = 10_000;

    private final double perSecond;
    private final int burst;
    private final Map<String, TokenBucket> buckets = new LruMap<>(DEVICES_REMEMBERED);

    public DeviceRateLimit(double perSecond, int burst) {
        this.perSecond = perSecond;
        this.burst = burst;
    }

    /** It counts once, however often the store repeats the transaction. */
    public boolean tryTakeIn(KeyTransaction tx, String device) {
        boolean taken = tryTake(device, tx.now());
        if (taken) {
            tx.notices().beforeRepeat(() -> giveBack(device));
        }
        return taken;
    }

    private synchronized boolean tryTake(String device, long now) {
        return buckets.computeIfAbsent(device, any -> new TokenBucket(perSecond, burst, now))
                .tryTake(now);
    }

    private synchronized void giveBack(String device) {
        TokenBucket bucket = buckets.get(device);
        if (bucket != null) {
            bucket.giveBack();
        }
    }
}
