package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.Reason;

/**
 * Remembers which counters of one key have been seen, in a ring of words as RFC 6479 describes. Give it only counters
 * of messages whose tag was right. Not thread-safe.
 */
public final class ReplayWindow {
    public static final int SIZE = 4096;

    // One word more than the window covers, since the newest word is only partly used.
    private final long[] ring = new long[SIZE / 64 + 1];
    private final boolean mustRise;
    private long highest = -1;
    private long floor = -1;
    private long lateFloor = -1;

    private ReplayWindow(boolean mustRise) {
        this.mustRise = mustRise;
    }

    /** Takes counters in any order, up to {@link #SIZE} behind the highest. */
    public static ReplayWindow anyOrder() {
        return new ReplayWindow(false);
    }

    /** Takes only counters above all earlier ones, so that "unlock" cannot be moved behind "lock". */
    public static ReplayWindow risingOnly() {
        return new ReplayWindow(true);
    }

    /** No counter above this has been taken or ruled out. */
    public long highest() {
        return Math.max(highest, floor);
    }

    public void refuseUpTo(long counter) {
        floor = counter;
    }

    /** Whether a counter lies behind the window, where the caller may know from elsewhere that it is new. */
    public boolean isLate(long counter) {
        return !mustRise && highest - counter > SIZE && counter > Math.max(floor, lateFloor);
    }

    /** For a caller that has forgotten which of the late counters it has seen. */
    public void refuseLateUpTo(long counter) {
        lateFloor = Math.max(lateFloor, counter);
    }

    public void accept(long counter) throws BadFrameException {
        if (counter <= floor || highest - counter > SIZE) {
            throw new BadFrameException(Reason.TOO_OLD);
        }
        if (counter > highest) {
            long newWords = Math.min((counter >> 6) - (highest >> 6), ring.length);
            for (int back = 0; back < newWords; back++) {
                ring[slot(counter - 64L * back)] = 0;
            }
            highest = counter;
        }
        long bit = 1L << (counter & 63);
        if ((ring[slot(counter)] & bit) != 0) {
            throw new BadFrameException(Reason.DUPLICATE);
        }
        if (mustRise && counter < highest) {
            throw new BadFrameException(Reason.TOO_OLD);
        }
        ring[slot(counter)] |= bit;
    }

    private int slot(long counter) {
        return (int) ((counter >> 6) % ring.length);
    }
}
