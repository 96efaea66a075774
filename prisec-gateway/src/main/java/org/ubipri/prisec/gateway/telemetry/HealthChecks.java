package org.ubipri.prisec.gateway.telemetry;

import java.util.Map;
import java.util.function.BooleanSupplier;

/** The parts that a gateway cannot serve without. Each check says whether its part works now. */
public record HealthChecks(BooleanSupplier database, BooleanSupplier broker, BooleanSupplier coap) {
    Map<String, BooleanSupplier> byName() {
        return Map.of("database", database, "broker", broker, "coap", coap);
    }
}
