package org.ubipri.prisec.gateway.web.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawHttp;

class SecurityTest extends OnGateway {
    @Override
    protected Map<String, String> properties() {
        // RFC 6750 allows fewer characters.
        return Map.of("prisec.admin-token", "a#token!with$signs,in=it");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/api/v1/tokens",
                "/api/v1/tokens/",
                "//api/v1/tokens",
                "/api/v1/%74okens",
                "/api/v1/./tokens",
                "/api/v1/tokens;a=b",
                "/console/../api/v1/tokens",
                "/actuator/%70rometheus",
                "/actuator/health/../prometheus",
                "/actuator/health/%2e%2e/prometheus"
            })
    void noSpellingOfAPathGetsPastItsScopes(String path) throws IOException {
        assertThat(send("GET " + path)).matches("(?s)HTTP/1.1 (400|401|404) .*");
        assertThat(send("GET " + path, "Authorization: Bearer " + token("read")))
                .matches("(?s)HTTP/1.1 (400|403|404) .*");
    }

    @Test
    void refusesBeforeItAsksForTheBody() throws IOException {
        Map<String, Integer> statuses = Map.of("Basic YTpi", 401, "Bearer wrong", 401, "Bearer " + token("read"), 403);

        for (var refusal : statuses.entrySet()) {
            assertThat(send(
                            "POST /api/v1/site",
                            "Authorization: " + refusal.getKey(),
                            "Content-Length: 100",
                            "Expect: 100-continue"))
                    .startsWith("HTTP/1.1 " + refusal.getValue())
                    .contains("application/problem+json", "Cache-Control: no-store", "X-Content-Type-Options: nosniff");
        }
    }

    @Test
    void remembersNoCallerBetweenRequests() throws IOException {
        try (RawHttp wire = new RawHttp(this)) {
            assertThat(wire.send(RawHttp.head("GET /api/v1/me", "Authorization: bearer  " + adminToken()))
                            .answer())
                    .startsWith("HTTP/1.1 200")
                    .doesNotContain("Set-Cookie");
            assertThat(wire.send(RawHttp.head("GET /api/v1/me")).answer()).startsWith("HTTP/1.1 401");
        }
    }

    @Test
    void measuresAWrongTokenUnderItsRoute() {
        assertThat(call("GET", "channels", null, "wrong").expect(401).header("WWW-Authenticate"))
                .isEqualTo("Bearer");

        await().untilAsserted(() -> assertThat(get("/actuator/prometheus").body())
                .containsPattern("http_server_requests_seconds_count\\{.*status=\"401\",uri=\"/api/v1/channels\"")
                .contains("prisec_rest_refused_total{code=\"UNAUTHORIZED\"}"));
    }

    private String send(String requestLine, String... headers) throws IOException {
        try (RawHttp wire = new RawHttp(this)) {
            return wire.send(RawHttp.head(requestLine, headers)).answer();
        }
    }
}
