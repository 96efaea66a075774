package org.ubipri.prisec.keys.internal.lifecycle;

import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.store.ClockRecords;
import org.ubipri.prisec.keys.spi.store.ClockRecords.AgeClockState;

/**
 * The clock that keys' ages are counted by. Devices count ages on by themselves, so it must neither jump nor go back,
 * and every gateway must read it alike. It is the store's wall clock plus a stored offset. A gateway notices by its
 * monotonic clock when that wall clock is set, and changes the offset to cancel the step. Thread-safe.
 */
public final class AgeClock {
    /** Smaller differences are drift, and are followed. */
    private static final long LEAST_STEP_MILLIS = 1000;

    /** While ages are being given out, a reading is saved this often. */
    private static final long SAVE_MILLIS = 5000;

    private final Clocks clocks;
    private boolean started;
    private long aheadOfMonotonic;
    private long lastGiven;

    public AgeClock(Clocks clocks) {
        this.clocks = clocks;
    }

    synchronized long now(ClockRecords records) {
        if (!started) {
            synchronise(records);
        }
        lastGiven = Math.max(lastGiven, clocks.monotonic().getAsLong() + aheadOfMonotonic);
        return lastGiven;
    }

    /** Call it about once a second. An idle service writes nothing unless its wall clock is set. */
    public synchronized void synchronise(ClockRecords records) {
        AgeClockState stored = records.ageClock();
        long before = clocks.monotonic().getAsLong();
        long wall = records.sharedWallMillis().orElseGet(clocks.wall());
        long monotonic = clocks.monotonic().getAsLong();
        if (started && monotonic - before > LEAST_STEP_MILLIS / 4) {
            // A pause between the two readings would pass for a step.
            return;
        }
        long shared = wall + stored.offset();
        long reading = started ? follow(stored, shared, monotonic + aheadOfMonotonic) : resume(stored, shared);
        started = true;
        aheadOfMonotonic = reading - monotonic;
        if (reading != shared || lastGiven - stored.reached() >= SAVE_MILLIS) {
            records.saveAgeClock(new AgeClockState(reading - wall, Math.max(reading, stored.reached())));
        }
    }

    /** If the wall clock was set back while no gateway ran, time goes on from the last that can have been given. */
    private static long resume(AgeClockState stored, long shared) {
        return shared >= stored.reached() - LEAST_STEP_MILLIS
                ? shared
                : stored.reached() + SAVE_MILLIS + LEAST_STEP_MILLIS;
    }

    /** A gateway whose machine was suspended has fallen behind. What another has saved since then brings it back. */
    private static long follow(AgeClockState stored, long shared, long own) {
        if (Math.abs(shared - own) < LEAST_STEP_MILLIS) {
            return shared;
        }
        return stored.reached() > own ? Math.max(shared, stored.reached()) : own;
    }
}
