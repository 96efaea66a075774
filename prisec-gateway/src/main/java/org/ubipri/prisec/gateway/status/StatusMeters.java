package org.ubipri.prisec.gateway.status;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.storage.StoreException;

/** Counts the devices that need attention. A scrape reads one gauge after another, so they share one count. */
@Component
final class StatusMeters {
    private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final StatusService statuses;
    private Map<Attention, Long> counts = Map.of();
    private long countedAt = System.nanoTime() - KEPT_NANOS;

    StatusMeters(StatusService statuses, MeterRegistry registry) {
        this.statuses = statuses;
        for (Attention reason : Attention.values()) {
            Gauge.builder("prisec.devices.attention", () -> count(reason))
                    .description("Devices that need attention")
                    .tag("reason", reason.name())
                    .register(registry);
        }
    }

    /** While the database is down, the other metrics are what an operator needs. */
    private synchronized double count(Attention reason) {
        if (System.nanoTime() - countedAt >= KEPT_NANOS) {
            try {
                counts = statuses.counts();
            } catch (StoreException e) {
                counts = Map.of();
            }
            countedAt = System.nanoTime();
        }
        Long count = counts.get(reason);
        return count == null ? Double.NaN : count;
    }
}
