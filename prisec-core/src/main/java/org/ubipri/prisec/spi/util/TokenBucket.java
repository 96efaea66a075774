package org.ubipri.prisec.spi.util;

/** Allows a steady rate with bursts. It starts full. Not thread-safe. */
public final class TokenBucket {
    private final double perMilli;
    private final int burst;
    private double tokens;
    private long filledAt;

    public TokenBucket(double perSecond, int burst, long nowMillis) {
        this.perMilli = perSecond / 1000.0;
        this.burst = burst;
        this.tokens = burst;
        this.filledAt = nowMillis;
    }

    public boolean tryTake(long nowMillis) {
        tokens = Math.min(burst, tokens + (nowMillis - filledAt) * perMilli);
        filledAt = nowMillis;
        if (tokens < 1) {
            return false;
        }
        tokens--;
        return true;
    }

    public void giveBack() {
        tokens++;
    }
}
