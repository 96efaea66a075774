package org.ubipri.prisec.keys.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.spi.store.Event;

class AuditThrottleTest {
    private static final long HOUR_SECONDS = AuditThrottle.PERIOD.toSeconds();

    private final AuditThrottle repeats = new AuditThrottle();

    @Test
    void aDayOfReplaysTakesFewLinesAndEachIsCounted() {
        List<Event> lines = trailOf(24 * HOUR_SECONDS, second -> refusal("phone", 7));

        assertThat(lines).hasSizeLessThan(24 * 20);
        assertThat(lines.stream().mapToLong(AuditThrottleTest::countIn).sum()).isEqualTo(24 * HOUR_SECONDS);
    }

    @Test
    void aDeviceThatNeverRepeatsItselfIsBoundedTooAndCostsOthersNothing() {
        List<Event> lines = trailOf(HOUR_SECONDS, second -> refusal(second == 3000 ? "lock" : "phone", second));

        assertThat(lines).hasSizeLessThan(AuditThrottle.MOST_PER_DEVICE + 15).contains(refusal("lock", 3000));
        assertThat(lines.stream().mapToLong(AuditThrottleTest::countIn).sum()).isEqualTo(HOUR_SECONDS);
    }

    @Test
    void aReplayDoesNotHideAnotherRefusalOfItsDevice() {
        trailOf(1000, second -> refusal("phone", 7));

        assertThat(repeats.admits(refusal("phone", 8), 1_000_000)).isTrue();
    }

    /** One event a second. */
    private List<Event> trailOf(long seconds, LongFunction<Event> events) {
        List<Event> lines = new ArrayList<>();
        for (long second = 0; second < seconds; second++) {
            lines.addAll(repeats.takeDue(second * 1000));
            Event event = events.apply(second);
            if (repeats.admits(event, second * 1000)) {
                lines.add(event);
            }
        }
        lines.addAll(repeats.takeDue((seconds + HOUR_SECONDS) * 1000));
        return lines;
    }

    private static Event refusal(String device, long keyId) {
        return new Event(Event.Type.REFUSAL, "UNKNOWN_KEY", "device " + device, device, null, keyId, null, "READ");
    }

    private static long countIn(Event line) {
        return line.detail().equals("READ") ? 1 : Long.parseLong(line.detail().replaceAll("\\D", ""));
    }
}
