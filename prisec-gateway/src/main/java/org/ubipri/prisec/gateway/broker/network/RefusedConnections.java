package org.ubipri.prisec.gateway.broker.network;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts the connections that the embedded broker refuses or closes. Thread-safe. */
public final class RefusedConnections {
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
    public void bindTo(MeterRegistry registry) {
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
