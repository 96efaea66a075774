package org.ubipri.prisec.keys.spi.link;

import java.util.function.LongSupplier;
import org.ubipri.prisec.spi.util.SteadyClock;

/**
 * The key service's sources of time, in milliseconds.
 *
 * @param steady for levels, leases and the lives of keys. It never goes back, and runs through sleep
 * @param monotonic for the ages of keys. It ignores the setting of the wall clock
 * @param wall for levels' hours. It also tells for how long the service was down
 */
public record Clocks(LongSupplier steady, LongSupplier monotonic, LongSupplier wall) {
    public static Clocks system() {
        return new Clocks(new SteadyClock(), () -> System.nanoTime() / 1_000_000, System::currentTimeMillis);
    }

    /** For a clock that never goes back, runs through sleep, and is never set. */
    public static Clocks of(LongSupplier clock) {
        return new Clocks(clock, clock, clock);
    }
}
