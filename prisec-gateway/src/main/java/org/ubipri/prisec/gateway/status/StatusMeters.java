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
    private static final long LEAST_KEPT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A count reads every device. It is kept this many times as long as it took, so that scrapes cannot fill a core. */
    private static final int KEPT_FACTOR = 20;

    private final StatusService statuses;
    private Map<Attention, Long> counts = Map.of();
    private long keptUntil = System.nanoTime();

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
        long began = System.nanoTime();
        if (began - keptUntil >= 0) {
            long keptNanos = LEAST_KEPT_NANOS;
            try {
                counts = statuses.counts();
                keptNanos = Math.max(keptNanos, KEPT_FACTOR * (System.nanoTime() - began));
            } catch (StoreException e) {
                counts = Map.of();
            }
            keptUntil = System.nanoTime() + keptNanos;
        }
        Long count = counts.get(reason);
        return count == null ? Double.NaN : count;
    }
}
