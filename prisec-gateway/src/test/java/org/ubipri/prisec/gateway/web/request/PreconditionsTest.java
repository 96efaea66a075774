package org.ubipri.prisec.gateway.web.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class PreconditionsTest extends OnGateway {
    static Stream<Arguments> things() {
        String channel = "{'environment': 'home', 'topic': 'a', 'kind': 'state', 'write': 3, 'read': 3";
        String device = "{'profile': {'base': 'esp32', 'batteryMah': 900.0}";
        return Stream.of(
                Arguments.of("channels/a", channel + "}", channel + ", 'readers': ['ana']}"),
                Arguments.of("devices/a", device + "}", device + ", 'owner': 'ana'}"),
                Arguments.of("environments/a", "{'type': 'PRIVATE'}", "{'type': 'PUBLIC'}"));
    }

    @ParameterizedTest
    @MethodSource("things")
    void aStaleTagNeitherOverwritesNorDeletesNorBringsBack(String route, String first, String second) {
        String stale = put(route, first).header("ETag");
        assertThat(get(route).header("ETag")).isNotNull().isEqualTo(stale);

        Answer saved = ifMatch("PUT", route, second, stale).expect(200);
        String fresh = saved.header("ETag");
        assertThat(ifMatch("PUT", route, first, stale).expect(412).text("code")).isEqualTo("VERSION_MISMATCH");
        ifMatch("DELETE", route, null, stale).expect(412);
        assertThat(get(route).json()).isEqualTo(saved.json());

        for (String tags : new String[] {"*", stale + ", " + fresh, fresh.replace("\"", "")}) {
            assertThat(ifMatch("PUT", route, second, tags).expect(200).header("ETag"))
                    .isEqualTo(fresh);
        }
        ifMatch("DELETE", route, null, fresh).expect(204);

        assertThat(ifMatch("PUT", route, second, fresh).expect(412).text("detail"))
                .contains("deleted");
        ifMatch("PUT", route, second, "*").expect(412);
        ifMatch("DELETE", route, null, fresh).expect(412);
        call("GET", route, null).expect(404);
    }

    private Answer ifMatch(String method, String route, String body, String tags) {
        return call(method, route, body == null ? null : body.replace('\'', '"'), adminToken(), "If-Match", tags);
    }
}
