package org.ubipri.prisec.gateway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawHttp;

/** The gateway here has properties that would open all of Actuator in an ordinary Spring Boot application. */
class ActuatorTest extends OnGateway {
    private static final String UP = "{\"status\":\"UP\"}";

    @Override
    protected Map<String, String> properties() {
        return Map.of(
                "management.endpoints.web.exposure.include", "*",
                "management.endpoints.access.default", "unrestricted",
                "management.endpoints.web.base-path", "/manage",
                "management.endpoint.health.show-details", "always",
                "management.endpoint.health.group.readiness.show-components", "always");
    }

    @ParameterizedTest
    @ValueSource(strings = {"liveness", "readiness"})
    void aProbeNeedsNoTokenAndShowsNoDetails(String probe) {
        assertThat(call("GET", "/actuator/health/" + probe, null, null)
                        .expect(200)
                        .body())
                .isEqualTo(UP + "\n");
        call("GET", "/actuator/health/" + probe, null, "wrong").expect(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"*/*", "text/html", "application/vnd.spring-boot.actuator.v2+json", ";;"})
    void answersInOneFormatWhateverIsAccepted(String accept) {
        Answer health = call("GET", "/actuator/health", null, null, "Accept", accept);
        Answer metrics = call("GET", "/actuator/prometheus", null, token("metrics"), "Accept", accept);

        assertThat(health.expect(200).body())
                .isEqualTo("{\"status\":\"UP\",\"components\":{\"broker\":%1$s,\"coap\":%1$s,\"database\":%1$s}}\n"
                        .formatted(UP));
        assertThat(metrics.expect(200).header("Content-Type")).startsWith("text/plain;version=0.0.4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/env", "/heapdump", "/loggers", "/metrics", "/info", "/health/database"})
    void hasNoOtherEndpoint(String path) {
        assertThat(call("GET", "/actuator" + path, null).expect(404).text("code"))
                .isEqualTo("NOT_FOUND");
        call("GET", "/manage" + path, null).expect(404);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 10", "Content-Type: no type"})
    void healthNeitherWaitsForABodyNorLooksAtItsType(String header) throws IOException {
        try (RawHttp probe = new RawHttp(gateway)) {
            assertThat(probe.send(RawHttp.head("GET /actuator/health", header)).answer())
                    .startsWith("HTTP/1.1 200");
        }
    }
}
