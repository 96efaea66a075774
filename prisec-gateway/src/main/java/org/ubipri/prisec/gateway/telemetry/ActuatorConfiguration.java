package org.ubipri.prisec.gateway.telemetry;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.convert.ConversionServiceParameterValueMapper;
import org.springframework.boot.actuate.endpoint.web.EndpointMediaTypes;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpointDiscoverer;
import org.springframework.boot.health.actuate.endpoint.AdditionalHealthEndpointPath;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroup;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroups;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointWebExtension;
import org.springframework.boot.health.actuate.endpoint.HttpCodeStatusMapper;
import org.springframework.boot.health.actuate.endpoint.StatusAggregator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.PingHealthIndicator;
import org.springframework.boot.health.registry.DefaultHealthContributorRegistry;
import org.springframework.boot.health.registry.HealthContributorRegistry;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.prometheus.PrometheusScrapeEndpoint;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Spring Boot Actuator's health and Prometheus endpoints. They are declared here and not auto-configured, so no
 * {@code management.*} property can expose another endpoint, move these, or make them show details.
 */
@Configuration(proxyBeanMethods = false)
class ActuatorConfiguration {
    private static final String PING = "ping";

    private final HealthContributorRegistry indicators = new DefaultHealthContributorRegistry();
    private final HealthEndpointGroups groups;

    private record Group(Set<String> members, boolean showsComponents) implements HealthEndpointGroup {
        @Override
        public boolean isMember(String name) {
            return members.contains(name);
        }

        @Override
        public boolean showComponents(SecurityContext caller) {
            return showsComponents;
        }

        @Override
        public boolean showDetails(SecurityContext caller) {
            return false;
        }

        @Override
        public StatusAggregator getStatusAggregator() {
            return StatusAggregator.getDefault();
        }

        @Override
        public HttpCodeStatusMapper getHttpCodeStatusMapper() {
            return HttpCodeStatusMapper.getDefault();
        }

        @Override
        public @Nullable AdditionalHealthEndpointPath getAdditionalPath() {
            return null;
        }
    }

    ActuatorConfiguration(HealthChecks checks, MeterRegistry meters) {
        indicators.registerContributor(PING, new PingHealthIndicator());
        checks.byName().forEach((name, isUp) -> {
            HealthIndicator indicator = () -> (isUp.getAsBoolean() ? Health.up() : Health.down()).build();
            indicators.registerContributor(name, indicator);
            Gauge.builder("prisec.up", () -> isUp.getAsBoolean() ? 1 : 0)
                    .description("Whether a part of the gateway works")
                    .tag("component", name)
                    .register(meters);
        });
        groups = HealthEndpointGroups.of(
                new Group(checks.byName().keySet(), true),
                Map.of(
                        // The gateway reconnects by itself, so a restart would not help against an outage.
                        "liveness", new Group(Set.of(PING), false),
                        "readiness", new Group(Set.of("database", "broker"), false)));
    }

    @Bean
    HealthEndpoint healthEndpoint() {
        return new HealthEndpoint(indicators, null, groups, null);
    }

    @Bean
    HealthEndpointWebExtension healthEndpointWebExtension() {
        return new HealthEndpointWebExtension(indicators, null, groups, null);
    }

    @Bean
    PrometheusScrapeEndpoint prometheusEndpoint(PrometheusMeterRegistry meters) {
        return new PrometheusScrapeEndpoint(meters.getPrometheusRegistry(), null);
    }

    @Bean
    ActuatorMapping actuatorMapping(ApplicationContext context) {
        return new ActuatorMapping(new WebEndpointDiscoverer(
                        context,
                        new ConversionServiceParameterValueMapper(),
                        EndpointMediaTypes.DEFAULT,
                        null,
                        null,
                        List.of(),
                        List.of(),
                        List.of())
                .getEndpoints());
    }
}
