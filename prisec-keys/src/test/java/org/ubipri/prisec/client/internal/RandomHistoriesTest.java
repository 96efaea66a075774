package org.ubipri.prisec.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RandomHistoriesTest {
    private static final int STEPS = 400;

    /** Raise it with -Dtest.histories=N for a longer search. */
    private static final long HISTORIES = Long.getLong("test.histories", 12);

    private static final long MOST_HISTORIES_FOR_A_FAULT = 40;

    @Test
    void nobodyLearnsOrForgesWhatTheyMayNotAndNobodyMissesWhatTheyMay() {
        Set<Milestone> reached = EnumSet.noneOf(Milestone.class);
        for (long seed = 0; seed < HISTORIES; seed++) {
            try {
                reached.addAll(new RandomHistory(seed, new Sabotage()).run(STEPS));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("in the history with seed " + seed + ": " + e.getMessage(), e);
            }
        }
        assertThat(reached).containsExactlyInAnyOrder(Milestone.values());
    }

    /** A fault can upset other checks before its own, so the search goes on until that one fails. */
    @ParameterizedTest
    @EnumSource(Fault.class)
    void aBrokenRuleIsCaught(Fault fault) {
        List<String> otherFailures = new ArrayList<>();
        for (long seed = 0; seed < MOST_HISTORIES_FOR_A_FAULT; seed++) {
            try {
                new RandomHistory(seed, fault.planted()).run(STEPS);
            } catch (AssertionError e) {
                if (e.getMessage().contains(fault.caughtBy)) {
                    return;
                }
                otherFailures.add(e.getMessage());
            }
        }
        throw new AssertionError("no history failed with '" + fault.caughtBy + "'; other failures: " + otherFailures);
    }
}
