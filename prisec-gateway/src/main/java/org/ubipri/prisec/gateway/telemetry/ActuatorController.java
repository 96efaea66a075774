package org.ubipri.prisec.gateway.telemetry;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.NoToken;
import org.ubipri.prisec.gateway.web.security.Scope;

/** Health and metrics, at the paths and in the shapes that tools expect of Spring Boot's Actuator. */
@RestController
@RequestMapping("/actuator")
final class ActuatorController {
    private static final MediaType PROMETHEUS_TEXT = MediaType.parseMediaType("text/plain;version=0.0.4;charset=utf-8");

    private final Health health;
    private final PrometheusMeterRegistry registry;

    ActuatorController(Health health, PrometheusMeterRegistry registry) {
        this.health = health;
        this.registry = registry;
        health.byName()
                .forEach((name, check) -> Gauge.builder("prisec.up", () -> check.getAsBoolean() ? 1 : 0)
                        .description("Whether a part of the gateway works")
                        .tag("component", name)
                        .register(registry));
    }

    @NoToken
    @GetMapping("/health")
    ResponseEntity<byte[]> health() {
        Resource components = new Resource();
        health.byName().forEach((name, check) -> components.put(name, status(check.getAsBoolean())));
        boolean up = !components.containsValue(status(false));
        return Responses.json(
                ResponseEntity.status(up ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE),
                status(up).with("components", components));
    }

    @AllowedScopes(Scope.METRICS)
    @GetMapping("/prometheus")
    ResponseEntity<byte[]> prometheus() {
        return Responses.text(ResponseEntity.ok(), PROMETHEUS_TEXT, registry.scrape());
    }

    private static Resource status(boolean up) {
        return new Resource().with("status", up ? "UP" : "DOWN");
    }
}
