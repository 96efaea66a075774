package org.ubipri.prisec.spi.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SteadyClockTest {
    private long wall = 1_000_000_000;
    private long monotonic = 5;
    private final SteadyClock clock = new SteadyClock(() -> wall, () -> monotonic);

    @Test
    void runsThroughSleep() {
        wall += 3_600_000;

        assertThat(clock.getAsLong()).isEqualTo(1_003_600_000);
    }

    @Test
    void goesOnWhenTheWallClockIsSetBack() {
        wall += 10 - 3_600_000;
        monotonic += 10;
        assertThat(clock.getAsLong()).isEqualTo(1_000_000_010);

        wall += 10;
        monotonic += 10;
        assertThat(clock.getAsLong()).isEqualTo(1_000_000_020);
    }
}
