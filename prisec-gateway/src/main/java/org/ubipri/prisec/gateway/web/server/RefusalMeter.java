package org.ubipri.prisec.gateway.web.server;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.gateway.web.Problem;

/** Refused calls are counted and not logged, since anyone could fill a log with them. */
@Component
final class RefusalMeter {
    private final MeterRegistry meters;

    RefusalMeter(MeterRegistry meters) {
        this.meters = meters;
    }

    Problem counted(Problem problem) {
        Counter.builder("prisec.rest.refused")
                .description("REST calls answered with a problem")
                .tag("code", problem.code().name())
                .register(meters)
                .increment();
        return problem;
    }
}
