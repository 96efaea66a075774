package org.ubipri.prisec.bench.network;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs the competitors alternately, so that whatever else slows the machine slows them all. */
record Schedule(int warmups, int rounds, Duration lap) {
    /** For a gateway, whose compiler has much more code to get through than a client's. */
    Schedule withLongerWarmup() {
        return new Schedule(3 * warmups, rounds, lap);
    }

    /** Runs the rounds that do not count, and no others. */
    void warmUp(List<Competitor> competitors) throws Exception {
        for (int round = 0; round < warmups; round++) {
            for (Competitor competitor : competitors) {
                competitor.run(lap, false);
            }
        }
    }

    /** For many competitors, so that the run stays short. */
    Schedule withShorterLaps() {
        return new Schedule(warmups, rounds, lap.dividedBy(3));
    }

    /** For light loads, since a process's processor time is counted in hundredths of a second. */
    Schedule withLongerLaps() {
        return new Schedule(1, rounds, lap.multipliedBy(3));
    }

    void run(List<Competitor> competitors) throws Exception {
        List<Competitor> order = new ArrayList<>(competitors);
        warmUp(competitors);
        for (int round = 0; round < rounds; round++) {
            for (Competitor competitor : order) {
                competitor.run(lap, true);
            }
            Collections.reverse(order);
        }
        competitors.forEach(System.err::println);
    }
}
