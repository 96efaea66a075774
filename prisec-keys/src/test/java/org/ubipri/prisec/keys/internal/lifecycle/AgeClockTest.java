package org.ubipri.prisec.keys.internal.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.store.ClockRecords;
import org.ubipri.prisec.keys.spi.store.ClockRecords.AgeClockState;

class AgeClockTest {
    private static final long HOUR = 3_600_000;

    private long elapsed;
    private long wallError;
    private AgeClockState stored = new AgeClockState(0, 0);
    private int writes;

    private final ClockRecords records = new ClockRecords() {
        @Override
        public AgeClockState ageClock() {
            return stored;
        }

        @Override
        public void saveAgeClock(AgeClockState state) {
            stored = state;
            writes++;
        }

        @Override
        public OptionalLong sharedWallMillis() {
            return OptionalLong.of(1000 * HOUR + elapsed + wallError);
        }
    };

    @ParameterizedTest
    @ValueSource(longs = {HOUR, -HOUR})
    void settingTheWallClockMovesItOnNoGatewayOldOrNew(long step) {
        AgeClock first = gateway(() -> elapsed + 5);
        AgeClock second = gateway(() -> elapsed - 77_000);
        long start = first.now(records);
        second.now(records);

        wallError = step;
        pass(3, first, second);

        assertThat(List.of(first, second, gateway(() -> elapsed)))
                .extracting(clock -> clock.now(records))
                .containsOnly(start + 3000);
    }

    @Test
    void itCountsTheTimeWhenNoGatewayRan() {
        long start = gateway(() -> elapsed).now(records);
        elapsed += HOUR;

        assertThat(gateway(() -> 0).now(records)).isEqualTo(start + HOUR);
    }

    @Test
    void itDoesNotGoBackWithAWallClockThatWasSetWhileNoGatewayRan() {
        AgeClock before = gateway(() -> elapsed);
        long last = 0;
        for (int second = 0; second < 104; second++) {
            pass(1, before);
            last = before.now(records);
        }
        wallError = -HOUR;

        assertThat(gateway(() -> 0).now(records)).isBetween(last, last + 10_000);
    }

    @Test
    void aGatewayThatWasSuspendedCatchesUpWithTheOthers() {
        long[] slept = {0};
        AgeClock awake = gateway(() -> elapsed);
        AgeClock sleeper = gateway(() -> elapsed - slept[0]);
        long start = awake.now(records);
        sleeper.now(records);
        pass(60, awake);
        slept[0] = 60_000;

        pass(2, sleeper, awake);

        assertThat(List.of(awake, sleeper))
                .extracting(clock -> clock.now(records))
                .containsOnly(start + 62_000);
    }

    @Test
    void anIdleGatewayWritesNothing() {
        pass(100, gateway(() -> elapsed + elapsed / 1000));

        assertThat(writes).isZero();
    }

    private static AgeClock gateway(LongSupplier monotonic) {
        return new AgeClock(new Clocks(() -> 0, monotonic, () -> 0));
    }

    private void pass(int seconds, AgeClock... running) {
        for (int second = 0; second < seconds; second++) {
            elapsed += 1000;
            for (AgeClock clock : running) {
                clock.synchronise(records);
            }
        }
    }
}
