package org.ubipri.prisec.spi.util;

import java.util.function.LongSupplier;

/**
 * Milliseconds that start at the wall clock's, never go back, and run through sleep. The JVM's monotonic clock may stop
 * while the machine sleeps, which shows as a forward step of the wall clock, so such steps are counted. Counting a
 * false one only ends a lease or a timed level early.
 */
public final class SteadyClock implements LongSupplier {
    private static final long LEAST_STEP_MILLIS = 1000;

    private final LongSupplier wallMillis;
    private final LongSupplier monotonicMillis;
    private long lastSkew;
    private long offset;

    public SteadyClock() {
        this(System::currentTimeMillis, () -> System.nanoTime() / 1_000_000);
    }

    SteadyClock(LongSupplier wallMillis, LongSupplier monotonicMillis) {
        this.wallMillis = wallMillis;
        this.monotonicMillis = monotonicMillis;
        this.lastSkew = wallMillis.getAsLong() - monotonicMillis.getAsLong();
        this.offset = lastSkew;
    }

    @Override
    public synchronized long getAsLong() {
        long wall = wallMillis.getAsLong();
        long monotonic = monotonicMillis.getAsLong();
        long step = wall - monotonic - lastSkew;
        if (Math.abs(step) >= LEAST_STEP_MILLIS) {
            offset += Math.max(0, step);
            lastSkew += step;
        }
        return monotonic + offset;
    }
}
