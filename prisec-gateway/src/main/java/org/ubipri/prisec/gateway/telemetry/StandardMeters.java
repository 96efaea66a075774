package org.ubipri.prisec.gateway.telemetry;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.stream.Stream;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.filter.ServerHttpObservationFilter;

/** The usual meters of a JVM and a web server. */
@Configuration(proxyBeanMethods = false)
class StandardMeters {
    StandardMeters(MeterRegistry registry) {
        Stream.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
    }

    @Bean
    FilterRegistrationBean<ServerHttpObservationFilter> httpMeters(MeterRegistry registry) {
        ObservationRegistry observations = ObservationRegistry.create();
        observations
                .observationConfig()
                .observationHandler(
                        DefaultMeterObservationHandler.builder(registry).build());
        var filter = new FilterRegistrationBean<>(new ServerHttpObservationFilter(observations));
        // Ahead of the security filters, so that the calls which they refuse are measured too.
        filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return filter;
    }
}
