package org.ubipri.prisec.spring.internal;

import java.util.function.Consumer;
import org.springframework.context.ApplicationEventPublisher;
import org.ubipri.prisec.client.ClientOptions;
import org.ubipri.prisec.client.Rejection;

/** Logs a rejection as the library does, counts it, and publishes it as an application event. */
public final class RejectionPublisher implements Consumer<Rejection> {
    private final Consumer<Rejection> log = ClientOptions.defaults().rejections();
    private final ApplicationEventPublisher events;
    private final Measurements measurements;

    public RejectionPublisher(ApplicationEventPublisher events, Measurements measurements) {
        this.events = events;
        this.measurements = measurements;
    }

    @Override
    public void accept(Rejection rejection) {
        log.accept(rejection);
        measurements.rejected(rejection);
        events.publishEvent(rejection);
    }
}
