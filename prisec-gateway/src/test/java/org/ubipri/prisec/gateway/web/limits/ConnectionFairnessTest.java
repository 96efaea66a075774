package org.ubipri.prisec.gateway.web.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawHttp;

/** Callers that hold on to connections and workers, on a gateway that has few of them. */
class ConnectionFairnessTest extends OnGateway {
    private static final int CONNECTIONS = 40;
    private static final int MORE_THAN_WORKERS = 3 * CONNECTIONS;
    private static final String QUESTION = "{\"profile\": \"esp32\", \"level\": 2, \"environment\": 2}";

    private final List<RawHttp> wires = new ArrayList<>();

    @Override
    protected Map<String, String> properties() {
        // No timeout comes to the rescue.
        return Map.of("prisec.limits.rest-connections", "" + CONNECTIONS, "server.tomcat.connection-timeout", "1h");
    }

    @AfterEach
    void hangUp() throws IOException {
        for (RawHttp wire : wires) {
            wire.close();
        }
        wires.clear();
    }

    @Test
    void strangersThatNeverFinishABodyKeepNobodyOut() throws IOException {
        RawHttp known = open();
        String me = RawHttp.head("GET /api/v1/me", "Authorization: Bearer " + adminToken());
        assertThat(known.send(me).answer()).startsWith("HTTP/1.1 200");

        for (int i = 0; i < MORE_THAN_WORKERS; i++) {
            // After its answer a worker waits for the rest of the body.
            RawHttp stranger = open().send(RawHttp.head("POST /api/v1/site", "Content-Length: 100") + "{");
            assertThat(stranger.answer()).startsWith("HTTP/1.1 401");
        }

        assertThat(wires.get(1).answer()).as("the oldest was cut").isEmpty();
        assertThat(known.send(me).answer()).startsWith("HTTP/1.1 200");
        assertThat(open().send(RawHttp.head("GET /actuator/health")).answer()).startsWith("HTTP/1.1 200");
    }

    @Test
    void strangersThatNeverReadTheirAnswersKeepNobodyOut() throws IOException {
        // More than the kernel's buffers take.
        String requests = RawHttp.head("GET /v3/api-docs").repeat(99);
        for (int i = 0; i < MORE_THAN_WORKERS; i++) {
            RawHttp stranger = open().send(requests);
            await().pollInterval(Duration.ofMillis(1))
                    .atMost(Duration.ofMinutes(1))
                    .until(stranger::hasAnswer);
        }

        assertThat(open().send(RawHttp.head("GET /actuator/health")).answer()).startsWith("HTTP/1.1 200");
    }

    @Test
    void aTokenThatHoardsConnectionsLosesItsOwn() throws IOException {
        String modest = RawHttp.head("GET /api/v1/me", "Authorization: Bearer " + token("read"));
        String greedy = RawHttp.head("GET /api/v1/me", "Authorization: Bearer " + token("read"));
        RawHttp first = open();
        first.send(modest).answer();

        for (int i = 0; i < MORE_THAN_WORKERS; i++) {
            assertThat(open().send(greedy).answer()).startsWith("HTTP/1.1 200");
        }

        assertThat(wires.get(1).answer()).isEmpty();
        assertThat(first.send(modest).answer()).startsWith("HTTP/1.1 200");
    }

    @Test
    void aBusyTokenWaitsForItselfAndHoldsUpNobodyElse() throws IOException {
        String busy = token("read");
        String other = token("read");
        String head = RawHttp.head(
                "POST /api/v1/selections",
                "Authorization: Bearer " + busy,
                "Content-Length: " + QUESTION.length(),
                "Expect: 100-continue");
        for (int i = 0; i < TokenConcurrency.AT_ONCE; i++) {
            assertThat(open().send(head).answer()).startsWith("HTTP/1.1 100");
        }
        int waiting = CONNECTIONS / 2 - TokenConcurrency.AT_ONCE;
        for (int i = 0; i <= waiting; i++) {
            open().send(head);
        }
        await().atMost(Duration.ofMinutes(1))
                .until(() -> RawHttp.metric(this, "prisec_rest_refused_total{code=\"BUSY\"}") == 1);

        call("POST", "selections", QUESTION, other).expect(200);
        call("GET", "/actuator/health", null, null).expect(200);

        List<RawHttp> late = wires.subList(TokenConcurrency.AT_ONCE, wires.size());
        await().atMost(Duration.ofMinutes(1)).until(() -> !answered(late).isEmpty());
        List<RawHttp> refused = answered(late);
        assertThat(refused).hasSize(1);
        assertThat(refused.get(0).answer()).contains(" 429", "Retry-After: 1", "prisec.limits.rest-connections");
        for (RawHttp wire : wires.subList(0, TokenConcurrency.AT_ONCE)) {
            assertThat(wire.send(QUESTION).answer()).startsWith("HTTP/1.1 200");
        }
        for (RawHttp wire : late) {
            if (!refused.contains(wire)) {
                assertThat(wire.answer()).startsWith("HTTP/1.1 100");
                assertThat(wire.send(QUESTION).answer()).startsWith("HTTP/1.1 200");
            }
        }
    }

    private static List<RawHttp> answered(List<RawHttp> among) throws IOException {
        List<RawHttp> answered = new ArrayList<>();
        for (RawHttp wire : among) {
            if (wire.hasAnswer()) {
                answered.add(wire);
            }
        }
        return answered;
    }

    private RawHttp open() throws IOException {
        RawHttp wire = new RawHttp(this);
        wires.add(wire);
        return wire;
    }
}
