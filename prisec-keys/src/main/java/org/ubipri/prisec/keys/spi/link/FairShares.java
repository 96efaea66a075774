package org.ubipri.prisec.keys.spi.link;

import java.util.HashMap;
import java.util.Map;

/** The places in a queue, of which no one sender may take all. A long frame takes several. Thread-safe. */
public final class FairShares {
    private static final int BYTES_PER_PLACE = 512;

    private final int mostInAll;
    private final int mostEach;
    private final Map<Object, Integer> takenBy = new HashMap<>();
    private int taken;

    public FairShares(int mostInAll, int mostEach) {
        this.mostInAll = mostInAll;
        this.mostEach = mostEach;
    }

    public synchronized boolean tryTake(Object sender, int bytes) {
        int places = placesFor(bytes);
        if (taken + places > mostInAll || takenBy.getOrDefault(sender, 0) + places > mostEach) {
            return false;
        }
        taken += places;
        takenBy.merge(sender, places, Integer::sum);
        return true;
    }

    public synchronized void giveBack(Object sender, int bytes) {
        int places = placesFor(bytes);
        taken -= places;
        takenBy.computeIfPresent(sender, (same, held) -> held == places ? null : held - places);
    }

    private static int placesFor(int bytes) {
        return 1 + bytes / BYTES_PER_PLACE;
    }
}
