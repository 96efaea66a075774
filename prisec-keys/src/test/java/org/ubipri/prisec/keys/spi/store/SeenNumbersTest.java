package org.ubipri.prisec.keys.spi.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SeenNumbersTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 100, 4096, 4200})
    void takesEachNumberOnceUpTo4096Behind(int spread) {
        Random random = new Random(spread);
        Set<Long> taken = new HashSet<>();
        SeenNumbers seen = SeenNumbers.NONE;
        long highest = -1;
        for (int step = 0; step < 20_000; step++) {
            long number = Math.max(0, highest + (step % 10 == 0 ? 1 : -1) * random.nextInt(spread + 2));
            Optional<SeenNumbers> after = seen.adding(number);

            assertThat(after.isPresent()).isEqualTo(highest - number <= 4096 && taken.add(number));
            seen = after.orElse(seen);
            highest = Math.max(highest, number);
            assertThat(seen.missing().toByteArray().length).isLessThanOrEqualTo(513);
        }
    }

    @Test
    void numbersInOrderTakeNoRoom() {
        SeenNumbers seen = SeenNumbers.NONE;
        for (long number = 1L << 31; number < (1L << 31) + 5000; number++) {
            seen = seen.adding(number).orElseThrow();
        }

        assertThat(seen.missing()).isZero();
    }
}
