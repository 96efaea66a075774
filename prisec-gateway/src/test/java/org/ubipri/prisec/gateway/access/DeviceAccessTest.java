package org.ubipri.prisec.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.suite.Suite;

class DeviceAccessTest extends OnGateway {
    @BeforeAll
    void describeSite() {
        put("environments/lab", "{'type': 'RESTRICTED'}");
        put("environments/home/users/ana", "{'level': 'ADMIN'}");
        put("devices/Ana-Phone", "{'profile': 'redmi-note-3', 'owner': 'ana'}");
        put("devices/tablet", "{'profile': 'redmi-note-3', 'owner': 'ana'}");
        put("devices/spare_1", "{'profile': 'esp32'}");
        post("devices/Ana-Phone/credentials", null);
        post("devices/tablet/credentials", null);
        setLevel("home", "tablet", "GUEST");
        put(
                "channels/notes",
                "{'environment': 'home', 'topic': 'home/{writer}', 'kind': 'events', 'write': 'BASIC', 'read': 'GUEST'}");
        openChannel("samples", "lab", "lab/#", "events");
    }

    @Test
    void searchesIdOwnerAndProfileForEveryWord() {
        assertThat(get("standings?search=ANA").each("id")).containsExactly("Ana-Phone", "tablet");
        assertThat(get("standings?search=+redmi++tab").each("id")).containsExactly("tablet");
        assertThat(get("standings?search=_").each("id")).containsExactly("spare_1");
        assertThat(get("standings?search=%25").text("total")).isEqualTo("0");
        call("GET", "standings?search=" + "x".repeat(201), null).expect(400);
    }

    @Test
    void countsAllPagesOnEach() {
        Answer first = get("standings?search=redmi&limit=1");
        Answer second = get("standings?search=redmi&limit=1&after=" + first.text("next"));

        assertThat(first.each("id")).containsExactly("Ana-Phone");
        assertThat(second.each("id")).containsExactly("tablet");
        assertThat(second.text("total")).isEqualTo("2");
        assertThat(second.at("next")).isNull();
    }

    @Test
    void aDevicesOwnLevelHidesItsOwners() {
        Answer home = get("standings?environment=home");

        assertThat(home.each("levels.0.level")).containsExactly("ADMIN", "GUEST");
        assertThat(home.each("levels.0.setFor")).containsExactly("USER", "DEVICE");
        assertThat(home.each("levels.0.suites")).containsExactly("[AES-256-GCM]", "[]");
        assertThat(home.text("byLevel")).isEqualTo("{BLOCKED=0, GUEST=1, BASIC=0, ADVANCED=0, ADMIN=1}");
        assertThat(get("standings?environment=home&level=admin").each("id")).containsExactly("Ana-Phone");
        assertThat(get("standings/spare_1").at("hasCredentials")).isEqualTo(false);
    }

    @Test
    void refusesAFilterThatWouldPassForAnAnswer() {
        call("GET", "standings?environment=hmoe", null).expect(404);
        assertThat(call("GET", "standings?level=admin", null).expect(400).text("field"))
                .isEqualTo("level");
    }

    @Test
    void givesTheSameRightsFromEitherSide() {
        Answer channel = get("channels/notes/rights");

        assertThat(channel.each("write")).containsExactly("true", "false");
        assertThat(channel.each("read")).containsExactly("true", "true");
        assertThat(get("devices/tablet/rights").at("items")).isEqualTo(List.of(channel.at("items.1")));
    }

    @Test
    void aPreviewTellsWhatTheChangeThenDoesAndDoesNothing() {
        PrisecClient writer = connect(enrol("probe", "x86-64-server", "lab", "BASIC"));
        PrisecClient reader = connect(enrol("screen", "x86-64-server", "lab", "BASIC"));
        Suite used = exchange(writer, reader, "lab/a", "7").suite();
        assertThat(get("devices/probe/rights").each("suite")).containsExactly(used.toString());
        String lastChange = get("events?type=change&limit=1").text("items.0.id");

        Answer blocking = post(
                "rights/preview",
                "{'action': 'set_level', 'device': 'screen', 'environment': 'lab', 'level': 'blocked'}");
        Answer revoking = post("rights/preview", "{'action': 'revoke_credentials', 'device': 'probe'}");

        assertThat(blocking.each("change")).containsExactly("LOST", "LOST");
        assertThat(blocking.text("keysRetired")).isEqualTo("1");
        assertThat(revoking.text("keysRevoked")).isEqualTo("1");
        assertThat(get("events?type=change&limit=1").text("items.0.id")).isEqualTo(lastChange);
        assertThat(get("summary").text("activeKeys")).isEqualTo("1");
        assertThat(exchange(writer, reader, "lab/b", "8").writer()).isEqualTo("probe");

        delete("devices/probe/credentials");
        assertThat(get("keys?state=revoked").each("id")).isNotEmpty();
        assertThat(get("summary").text("activeKeys")).isEqualTo("0");
    }

    @Test
    void aPreviewForAUserCoversTheDevicesThatFollowThem() {
        Answer leaving = post("rights/preview", "{'action': 'REMOVE_LEVEL', 'user': 'ana', 'environment': 'home'}");
        Answer unhiding =
                post("rights/preview", "{'action': 'REMOVE_LEVEL', 'device': 'tablet', 'environment': 'home'}");

        assertThat(leaving.each("device")).containsExactly("Ana-Phone", "Ana-Phone");
        assertThat(unhiding.each("change")).containsExactly("GAINED");
        call("POST", "rights/preview", "{'action': 'REVOKE_CREDENTIALS', 'user': 'ana'}")
                .expect(400);
        call("POST", "rights/preview", "{'action': 'REVOKE_CREDENTIALS', 'device': 'absent'}")
                .expect(404);
    }

    @Test
    void aPreviewTellsWhatANewOwnerWouldCost() {
        String change = "{'action': 'CHANGE_DEVICE', 'device': 'Ana-Phone', 'to': {'profile': '%s', 'owner': 'bo'}}";

        Answer handingOver = post("rights/preview", change.formatted("esp32"));
        Answer misspelt = call("POST", "rights/preview", change.formatted("esp23"));

        assertThat(handingOver.each("change")).containsExactly("LOST", "LOST");
        assertThat(get("devices/Ana-Phone").text("owner")).isEqualTo("ana");
        assertThat(misspelt.expect(400).text("field")).isEqualTo("to.profile");
    }

    @Test
    void countsADeviceWithAnyKindOfCredentialsOnce() {
        int before = Integer.parseInt(get("summary").text("devicesWithCredentials"));
        put("devices/stock", "{'profile': 'esp32'}");

        for (String kind : List.of("oscore", "credentials")) {
            post("devices/stock/" + kind, null);
            assertThat(get("summary").text("devicesWithCredentials")).isEqualTo(Integer.toString(before + 1));
        }
    }

    @Test
    void aPutCanBeMadeToOnlyCreate() {
        Map.of(
                        "devices/tablet", "{\"profile\": \"esp32\"}",
                        "environments/home", "{\"type\": \"PUBLIC\"}",
                        "channels/notes", get("channels/notes").body().replace("BASIC", "GUEST"))
                .forEach((path, body) -> {
                    String before = get(path).body();
                    Answer refusal = call("PUT", path, body, adminToken(), "If-None-Match", "*");
                    assertThat(refusal.expect(412).text("code")).isEqualTo("ALREADY_EXISTS");
                    assertThat(get(path).body()).isEqualTo(before);
                });
        call("PUT", "environments/new", "{\"type\": \"PUBLIC\"}", adminToken(), "If-None-Match", "*")
                .expect(201);
    }

    @Test
    void anyTokenLearnsItsScopes() {
        assertThat(call("GET", "me", null, token("presence", "device:x")).at("scopes"))
                .isEqualTo(List.of("device:x", "presence"));
    }
}
