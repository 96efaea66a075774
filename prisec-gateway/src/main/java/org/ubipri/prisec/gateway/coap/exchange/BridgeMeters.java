package org.ubipri.prisec.gateway.coap.exchange;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts what crosses the bridge. The labels are a fixed set, so no peer can add a time series. */
public final class BridgeMeters {
    public enum Traffic {
        PUBLISHED("coap_to_mqtt", "delivered"),
        UNAUTHORIZED("coap_to_mqtt", "unauthorized"),
        BAD_TOPIC("coap_to_mqtt", "bad_topic"),
        TOO_LARGE("coap_to_mqtt", "too_large"),
        // The broker's refusals, which share one counter.
        OVER_QUOTA("coap_to_mqtt", "refused"),
        NOT_IN_ACL("coap_to_mqtt", "refused"),
        OVER_PACKET_SIZE("coap_to_mqtt", "refused"),
        REFUSED("coap_to_mqtt", "refused"),
        FAILED("coap_to_mqtt", "failed"),
        NOTIFIED("mqtt_to_coap", "delivered"),
        WITHHELD("mqtt_to_coap", "unauthorized"),
        DROPPED("mqtt_to_coap", "dropped");

        private final Tags tags;

        Traffic(String direction, String outcome) {
            this.tags = Tags.of("direction", direction, "outcome", outcome);
        }
    }

    private record Counters(Counter messages, Counter bytes) {}

    private final MeterRegistry registry;
    private final Map<Traffic, Counters> counters = new EnumMap<>(Traffic.class);
    private @Nullable Gauge observers;

    public BridgeMeters(MeterRegistry registry) {
        this.registry = registry;
        for (Traffic traffic : Traffic.values()) {
            counters.put(
                    traffic,
                    new Counters(
                            Counter.builder("prisec.bridge.messages")
                                    .description("Messages between CoAP and MQTT")
                                    .tags(traffic.tags)
                                    .register(registry),
                            Counter.builder("prisec.bridge.bytes")
                                    .description("Bytes of envelopes between CoAP and MQTT")
                                    .tags(traffic.tags)
                                    .register(registry)));
        }
    }

    public void count(Traffic traffic, int bytes) {
        Counters pair = requireNonNull(counters.get(traffic));
        pair.bytes().increment(bytes);
        pair.messages().increment();
    }

    public void countObservers(Supplier<Number> count) {
        observers = Gauge.builder("prisec.coap.observers", count)
                .description("Observations that CoAP clients hold")
                .register(registry);
    }

    /** Frees the gauge's name for a server that starts later. */
    public void close() {
        if (observers != null) {
            registry.remove(observers);
        }
    }
}
