package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class VerifyRouteTest extends OnGateway {
    @Test
    void verifiesTheTrailAndNamesAnEventThatWasChanged() throws SQLException {
        assertThat(get("events/verify").json()).isEqualTo(Map.of("intact", true));

        shiftTheFirstEvent(1);
        Answer broken = call("GET", "events/verify", null, token("read"));
        Answer later = get("events/verify?from=2");
        shiftTheFirstEvent(-1);

        assertThat(broken.body()).startsWith("{\"intact\":false,\"event\":1,\"problem\":\"CHANGED\"");
        assertThat(later.json()).isEqualTo(Map.of("intact", true));
        call("GET", "events/verify?from=x", null).expect(400);
        call("GET", "events/verify?from=9999", null).expect(400);
        call("GET", "events/verify", null, token("presence")).expect(403);
    }

    @Test
    void theMetricsShowTamperingThoughNobodyAsks() throws SQLException {
        await().until(() -> get("/actuator/prometheus").body().contains("prisec_trail_intact 1.0"));

        shiftTheFirstEvent(1);
        gateway.restart();

        await().until(() -> get("/actuator/prometheus").body().contains("prisec_trail_intact 0.0"));
        shiftTheFirstEvent(-1);
    }

    @Override
    protected Map<String, String> properties() {
        return Map.of("prisec.database", "");
    }

    private void shiftTheFirstEvent(long millis) throws SQLException {
        String url = "jdbc:h2:file:" + gateway.directory().resolve("prisec");
        try (Connection connection = DriverManager.getConnection(url)) {
            new Sql(connection).update("UPDATE events SET happened_at = happened_at + ? WHERE id = 1", millis);
        }
    }
}
