package org.ubipri.prisec.gateway.web.security;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FailedLoginThrottleTest {
    private long now;
    private final FailedLoginThrottle guesses = new FailedLoginThrottle(2, () -> now);

    @Test
    void pastItsBurstAnAddressLearnsOfOneGuessASecondEvenARightOne() {
        assertThat(guesses.mayLearnOutcome("a", false)).isTrue();
        assertThat(guesses.mayLearnOutcome("a", false)).isTrue();
        assertThat(guesses.mayLearnOutcome("a", true)).isFalse();
        assertThat(guesses.mayLearnOutcome("b", false)).isTrue();
        now += 1000;
        assertThat(guesses.mayLearnOutcome("a", false)).isTrue();
        assertThat(guesses.mayLearnOutcome("a", false)).isFalse();
    }

    @Test
    void theAddressesOfOneIpv6NetworkCountAsOne() {
        guesses.mayLearnOutcome("2001:db8:0:1:0:0:0:1", false);
        guesses.mayLearnOutcome("2001:db8:0:1::2", false);

        assertThat(guesses.mayLearnOutcome("2001:db8:0:1:ffff::3", false)).isFalse();
        assertThat(guesses.mayLearnOutcome("2001:db8:0:2::1", false)).isTrue();
    }

    @Test
    void keepsOnlySoManyAddressesAndOnlySoMuchOfEach() {
        String forwarded = "x".repeat(64);
        guesses.mayLearnOutcome(forwarded + 1, false);
        guesses.mayLearnOutcome(forwarded + 2, false);
        assertThat(guesses.mayLearnOutcome(forwarded + 3, false)).isFalse();

        for (int i = 0; i < FailedLoginThrottle.REMEMBERED_ADDRESSES; i++) {
            guesses.mayLearnOutcome("peer" + i, false);
        }

        assertThat(guesses.mayLearnOutcome(forwarded, false)).isTrue();
    }

    @Test
    void anAddressThatWasRightBeforeIsLetIn() {
        guesses.mayLearnOutcome("a", true);
        guesses.mayLearnOutcome("a", false);

        assertThat(guesses.mayLearnOutcome("a", false)).isFalse();
        assertThat(guesses.mayLearnOutcome("a", true)).isTrue();
    }
}
