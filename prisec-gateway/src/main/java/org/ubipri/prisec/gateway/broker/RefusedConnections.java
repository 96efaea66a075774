package org.ubipri.prisec.gateway.broker;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts the connections that the embedded broker turns away or ends. Thread-safe. */
final class RefusedConnections {
    private static final String METER = "prisec.broker.refusals";

    enum Cause {
        LOGIN,
        NOT_MQTT,
        TOO_LARGE,
        TOO_MANY,
        TOO_SLOW
    }

    private final AtomicLongArray counts = new AtomicLongArray(Cause.values().length);

    @SuppressWarnings("EnumOrdinal")
    void count(Cause cause) {
        counts.incrementAndGet(cause.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    void bindTo(MeterRegistry registry) {
        // A broker that has stopped leaves its own behind.
        registry.find(METER).meters().forEach(registry::remove);
        for (Cause cause : Cause.values()) {
            FunctionCounter.builder(METER, counts, all -> all.get(cause.ordinal()))
                    .description("MQTT connections that the embedded broker refused or ended")
                    .tag("reason", cause.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
    }
}
