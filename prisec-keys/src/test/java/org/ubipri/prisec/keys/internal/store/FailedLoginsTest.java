package org.ubipri.prisec.keys.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.spi.store.Event;

class FailedLoginsTest {
    private final AuditThrottle repeats = new AuditThrottle();

    @Test
    void anyNumberOfAddressesAndDeviceNamesShareOneAllowanceAndAreAllCounted() {
        List<Event> lines = new ArrayList<>();
        for (int n = 0; n < 30_000; n++) {
            Event failure = Event.loginFailed("MQTT", "sensor-" + n, "address-" + n);
            if (repeats.admits(failure, n * 100L)) {
                lines.add(failure);
            }
            lines.addAll(repeats.takeDue(n * 100L));
        }
        lines.addAll(repeats.takeDue(AuditThrottle.PERIOD.toMillis()));

        assertThat(lines).hasSizeBetween(AuditThrottle.MOST_PER_DEVICE, AuditThrottle.MOST_PER_DEVICE + 12);
        assertThat(lines.stream()
                        .map(Event::detail)
                        .mapToInt(line -> line.startsWith("the last of") ? Integer.parseInt(line.split(" ")[3]) : 1)
                        .sum())
                .isEqualTo(30_000);
    }

    @Test
    void madeUpNamesHideNoAttemptOnADeviceAndAttemptsHideNoneOfItsRefusals() {
        for (int n = 0; n < 1000; n++) {
            repeats.admits(Event.loginFailed("MQTT", null, "address-" + n), 0);
        }
        assertThat(repeats.admits(Event.loginFailed("MQTT", "lamp", "here"), 0)).isTrue();

        for (int n = 0; n < 1000; n++) {
            repeats.admits(Event.loginFailed("MQTT", "lamp", "address-" + n), 0);
        }
        assertThat(repeats.admits(
                        new Event(Event.Type.REFUSAL, "DENIED", "device lamp", "lamp", null, null, null, ""), 0))
                .isTrue();
    }
}
