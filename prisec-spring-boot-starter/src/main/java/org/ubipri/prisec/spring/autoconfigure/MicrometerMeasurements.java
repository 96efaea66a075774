package org.ubipri.prisec.spring.autoconfigure;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spring.internal.Measurements;

/** No tag has a topic or a writer, since other devices choose those, and there can be any number. */
final class MicrometerMeasurements implements Measurements {
    private final MeterProvider<Timer> publications;
    private final MeterProvider<Timer> listenerCalls;
    private final MeterProvider<Counter> rejections;

    MicrometerMeasurements(MeterRegistry registry) {
        publications = Timer.builder("prisec.client.publications")
                .description("Publications, until the broker had them or they failed")
                .withRegistry(registry);
        listenerCalls = Timer.builder("prisec.client.listener.calls")
                .description("Messages that were converted for a listener method and passed to it")
                .withRegistry(registry);
        rejections = Counter.builder("prisec.client.rejections")
                .description("Rejected and missed messages, gaps of unknown size, and refused subscriptions")
                .withRegistry(registry);
    }

    @Override
    public void published(String outcome, long nanos) {
        publications.withTag("outcome", outcome).record(nanos, NANOSECONDS);
    }

    @Override
    public void handled(String listener, String outcome, long nanos) {
        listenerCalls.withTags("listener", listener, "outcome", outcome).record(nanos, NANOSECONDS);
    }

    @Override
    public void rejected(Rejection rejection) {
        rejections.withTag("reason", rejection.reason().name()).increment((double)
                rejection.count().orElse(1));
    }
}
