package org.ubipri.prisec.keys.spi.store;

import java.util.OptionalLong;

/** What the gateways on one store share of the clock that keys' ages are counted by. */
public interface ClockRecords {
    /**
     * In milliseconds. Both are 0 in a new store.
     *
     * @param offset what to add to the wall clock
     * @param reached a reading that the clock has passed
     */
    record AgeClockState(long offset, long reached) {}

    AgeClockState ageClock();

    void saveAgeClock(AgeClockState state);

    /** The wall clock of a database that several gateways can share, whose own wall clocks may differ. */
    default OptionalLong sharedWallMillis() {
        return OptionalLong.empty();
    }
}
