package org.ubipri.prisec.selection.internal.ranking;

import java.util.List;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.suite.Suite;

/** Which suites beat which, directly or through others. It never holds a cycle. */
final class PartialOrder {
    /** For each suite, the bits of those that it beats. */
    private final long[] beaten = new long[SuiteSet.IN_ORDER.size()];

    /** Adds a pair with all that follows from it, unless the opposite is known. Returns whether the pair now holds. */
    boolean add(Suite better, Suite worse) {
        if (beats(worse, better)) {
            return false;
        }
        if (!beats(better, worse)) {
            long gained = SuiteSet.bit(worse) | beaten[worse.ordinal()];
            for (Suite suite : SuiteSet.IN_ORDER) {
                if (suite == better || beats(suite, better)) {
                    beaten[suite.ordinal()] |= gained;
                }
            }
        }
        return true;
    }

    boolean beats(Suite better, Suite worse) {
        return (beaten[better.ordinal()] & SuiteSet.bit(worse)) != 0;
    }

    /** How many of all the suites beat this one. */
    int losses(Suite suite) {
        int losses = 0;
        for (long each : beaten) {
            losses += (each & SuiteSet.bit(suite)) == 0 ? 0 : 1;
        }
        return losses;
    }

    /** The place of the first of these suites that none of them beats. */
    int firstUnbeaten(List<Suite> suites) {
        long losers = 0;
        for (Suite suite : suites) {
            losers |= beaten[suite.ordinal()];
        }
        int place = 0;
        while ((losers & SuiteSet.bit(suites.get(place))) != 0) {
            place++;
        }
        return place;
    }
}
