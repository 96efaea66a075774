package org.ubipri.prisec.gateway.environments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class TimedLevelsTest extends OnGateway {
    private static final String PHONE = "environments/home/devices/phone";
    private static final String ANA = "environments/home/users/ana";

    @BeforeEach
    void aPhoneWhoseOwnerIsAdmin() {
        put("devices/phone", "{'profile': 'esp32', 'owner': 'ana'}");
        put(ANA, "{'level': 'ADMIN'}");
        delete(PHONE);
    }

    @Test
    void theStandingLevelCountsAgainAlsoAfterARestart() {
        put(PHONE, "{'level': 'BLOCKED'}");
        assertThat(afterwards(timed(PHONE, "GUEST", 600))).isEqualTo("BLOCKED STANDING");
        assertThat(afterwards(timed(ANA, "GUEST", 600))).isEqualTo("ADMIN STANDING");
        gateway.restart();

        timed(PHONE, "BASIC", 1);
        timed(ANA, "GUEST", 1);
        await().atMost(Duration.ofMinutes(1)).until(() -> get(ANA).at("ttlSeconds") == null);

        assertThat(get(PHONE).json()).isEqualTo(Map.of("id", "phone", "level", "BLOCKED"));
        assertThat(get(ANA).json()).isEqualTo(Map.of("id", "ana", "level", "ADMIN"));
        assertThat(get("events?code=LEVEL_EXPIRED").each("detail")).contains("user ana is ADMIN in home again");
    }

    @Test
    void theSameLevelGetsAnEndUnlessItIsBlocked() {
        put(PHONE, "{'level': 'BLOCKED'}");
        assertThat(timed(PHONE, "BLOCKED", 600).json()).doesNotContainKeys("ttlSeconds", "afterwards");

        put(PHONE, "{'level': 'BASIC'}");
        assertThat(afterwards(timed(PHONE, "BASIC", 600))).isEqualTo("ADMIN OWNER");
        assertThat(afterwards(timed(ANA, "ADMIN", 60))).isEqualTo("BLOCKED NONE");
        assertThat(afterwards(get(PHONE))).isEqualTo("BLOCKED NONE");
    }

    @Test
    void aPutWithNoEndReplacesBothAndADeleteRemovesBoth() {
        timed(ANA, "GUEST", 600);
        assertThat(put(ANA, "{'level': 'GUEST'}").json()).isEqualTo(Map.of("id", "ana", "level", "GUEST"));

        timed(ANA, "BASIC", 600);
        delete(ANA);
        call("GET", ANA, null).expect(404);
    }

    @Test
    void listsStandingsAndPreviewsSayWhatFollowsAndWhatIsReadCanBePutBack() {
        Answer preview = post(
                "rights/preview",
                "{'action': 'SET_LEVEL', 'user': 'ana', 'environment': 'home', 'level': 'GUEST', 'ttlSeconds': 600}");
        Answer answer = timed(ANA, "GUEST", 600);

        assertThat(List.of(
                        preview.at("afterwards"),
                        get("environments/home/users").at("items.0.afterwards"),
                        get("standings/phone").at("levels.0.afterwards"),
                        put(ANA, answer.body()).at("afterwards")))
                .containsOnly(Map.of("level", "ADMIN", "source", "STANDING"));
    }

    @Test
    void aFileSetsTheStandingLevelAndEndsOnlyATimedOneThatWouldOutrankItsChange() {
        timed(ANA, "BASIC", 600);
        Answer export = get("site");
        assertThat(export.text("environments.home.users.ana")).isEqualTo("ADMIN");
        assertThat(post("site", export.body()).at("changes")).isEqualTo(List.of());

        String file = "environments: {home: {type: private, users: {ana: %s}}}";
        post("site", file.formatted("advanced"));
        assertThat(afterwards(get(ANA))).isEqualTo("ADVANCED STANDING");

        post("site", file.formatted("blocked"));
        assertThat(get(ANA).json()).isEqualTo(Map.of("id", "ana", "level", "BLOCKED"));

        timed(ANA, "GUEST", 600);
        assertThat(post("site", file.formatted("blocked")).at("changes")).isEqualTo(List.of());
    }

    private Answer timed(String route, String level, int seconds) {
        return put(route, "{'level': '" + level + "', 'ttlSeconds': " + seconds + "}");
    }

    private static String afterwards(Answer level) {
        return level.text("afterwards.level") + " " + level.text("afterwards.source");
    }
}
