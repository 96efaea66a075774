package org.ubipri.prisec.spi.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Reason;

class ReplayWindowTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0, DUPLICATE",
        "1, 0, ",
        "4096, 0, ",
        "4097, 0, TOO_OLD",
        "4160, 64, ",
        "4160, 63, TOO_OLD",
        "0, 4160, ",
        "4294967295, 4294967295, DUPLICATE",
        "4294967295, 4294963199, ",
        "4294967295, 0, TOO_OLD"
    })
    void edges(long first, long second, Reason expected) {
        ReplayWindow window = ReplayWindow.anyOrder();

        assertThat(offer(window, first)).isNull();
        assertThat(offer(window, second)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void agreesWithASetOfEveryCounterSeen(boolean mustRise) {
        Random random = new Random(1);
        ReplayWindow window = mustRise ? ReplayWindow.risingOnly() : ReplayWindow.anyOrder();
        TreeSet<Long> seen = new TreeSet<>();
        for (int i = 0; i < 100_000; i++) {
            long highest = seen.isEmpty() ? -1 : seen.last();
            int reach = random.nextInt(200) == 0 ? 9000 : 3;
            long counter =
                    Math.max(0, highest + random.nextInt(reach) - (random.nextBoolean() ? random.nextInt(4200) : 0));
            Reason expected = null;
            if (highest - counter <= ReplayWindow.SIZE && seen.contains(counter)) {
                expected = Reason.DUPLICATE;
            } else if (highest - counter > (mustRise ? 0 : ReplayWindow.SIZE)) {
                expected = Reason.TOO_OLD;
            } else {
                seen.add(counter);
            }
            assertThat(offer(window, counter)).isEqualTo(expected);
        }
    }

    private static Reason offer(ReplayWindow window, long counter) {
        try {
            window.accept(counter);
            return null;
        } catch (BadFrameException e) {
            return e.reason();
        }
    }
}
