package org.ubipri.prisec.gateway.audit;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Verifies the trail from time to time, so that tampering is noticed though nobody asks. */
@Component
final class TrailMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(TrailMonitor.class);

    private final TrailVerifier verifier;
    private volatile double intact = Double.NaN;

    TrailMonitor(TrailVerifier verifier, MeterRegistry registry) {
        this.verifier = verifier;
        Gauge.builder("prisec.trail.intact", () -> intact)
                .description("1 if the audit trail was intact when it was last verified")
                .register(registry);
    }

    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.HOURS)
    void verify() {
        Optional<Tampering> first = verifier.verify(Long.MIN_VALUE);
        first.ifPresent(found -> LOG.error("The audit trail has been tampered with: {}", found.detail()));
        intact = first.isEmpty() ? 1 : 0;
    }
}
