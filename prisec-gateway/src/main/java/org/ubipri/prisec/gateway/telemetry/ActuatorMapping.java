package org.ubipri.prisec.gateway.telemetry;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.web.EndpointLinksResolver;
import org.springframework.boot.actuate.endpoint.web.EndpointMapping;
import org.springframework.boot.actuate.endpoint.web.EndpointMediaTypes;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.WebOperation;
import org.springframework.boot.actuate.endpoint.web.WebOperationRequestPredicate;
import org.springframework.boot.health.actuate.endpoint.CompositeHealthDescriptor;
import org.springframework.boot.health.actuate.endpoint.HealthDescriptor;
import org.springframework.boot.webmvc.actuate.endpoint.web.WebMvcEndpointHandlerMapping;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.NoToken;
import org.ubipri.prisec.gateway.web.security.Scope;

/** Serves Actuator's endpoints as every other route is served: in one format, whatever the headers and the query ask. */
final class ActuatorMapping extends WebMvcEndpointHandlerMapping {
    private static final String PROBES = "{probe:liveness|readiness}";

    ActuatorMapping(Collection<ExposableWebEndpoint> endpoints) {
        super(
                new EndpointMapping("/actuator"),
                endpoints,
                EndpointMediaTypes.DEFAULT,
                null,
                new EndpointLinksResolver(endpoints),
                false);
    }

    /** Below the health endpoint there are only the two probes. */
    @Override
    protected void registerMapping(
            ExposableWebEndpoint endpoint,
            WebOperationRequestPredicate predicate,
            WebOperation operation,
            String path) {
        super.registerMapping(endpoint, predicate, operation, path.replace("**", PROBES));
    }

    /** A load balancer that accepts only text would otherwise get 406, and take the gateway for dead. */
    @Override
    public void registerMapping(RequestMappingInfo mapping, Object handler, Method method) {
        ReflectionUtils.makeAccessible(method);
        String pattern = String.join(",", mapping.getPatternValues());
        String name = switch (pattern) {
            case "/actuator/health", "/actuator/health/" + PROBES -> "health";
            case "/actuator/prometheus" -> "metrics";
            default -> throw new IllegalStateException("nothing says who may call " + pattern);
        };
        super.registerMapping(
                mapping.mutate().produces().build(),
                new Route(handler, method),
                ClassUtils.getMethod(Route.class, name, HttpServletRequest.class));
    }

    /** Calls Actuator's handler with no body. Spring would wait for one to arrive, and health needs no token. */
    @SuppressWarnings({"unused", "EffectivelyPrivate"}) // Spring calls its public methods
    private record Route(Object handler, Method method) {
        @NoToken
        @ResponseBody
        public @Nullable Object health(HttpServletRequest request) {
            return handle(request);
        }

        @AllowedScopes(Scope.METRICS)
        @ResponseBody
        public @Nullable Object metrics(HttpServletRequest request) {
            return handle(request);
        }

        private @Nullable Object handle(HttpServletRequest request) {
            Object result = ReflectionUtils.invokeMethod(method, handler, withoutOptions(request), null);
            // The gateway has no object mapper to write a descriptor with.
            return result instanceof ResponseEntity<?> response && response.getBody() instanceof HealthDescriptor health
                    ? Responses.json(ResponseEntity.status(response.getStatusCode()), describe(health))
                    : result;
        }
    }

    /** Actuator fails on a malformed Accept header or query, with which anyone could fill the log. */
    private static HttpServletRequest withoutOptions(HttpServletRequest request) {
        return new HttpServletRequestWrapper(request) {
            @Override
            public Enumeration<String> getHeaderNames() {
                return Collections.emptyEnumeration();
            }

            @Override
            public Enumeration<String> getHeaders(String name) {
                return Collections.emptyEnumeration();
            }

            @Override
            public Map<String, String[]> getParameterMap() {
                return Map.of();
            }
        };
    }

    private static Resource describe(HealthDescriptor health) {
        Resource document = new Resource().with("status", health.getStatus().getCode());
        if (health instanceof CompositeHealthDescriptor composite && composite.getComponents() != null) {
            Resource components = new Resource();
            composite.getComponents().forEach((name, component) -> components.put(name, describe(component)));
            document.put("components", components);
        }
        return document;
    }
}
