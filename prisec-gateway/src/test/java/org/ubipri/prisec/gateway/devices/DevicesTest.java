package org.ubipri.prisec.gateway.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class DevicesTest extends OnGateway {
    @BeforeAll
    void furnish() {
        put("channels/door", """
                {'environment': 'home', 'topic': 'door/{writer}', 'kind': 'events', 'write': 'GUEST', 'read': 'ADVANCED'}""");
    }

    @Test
    void whatIsReadCanBePutBackUnchanged() {
        String board =
                "{'profile': {'architecture': 'avr', 'aesInstructions': false}, 'owner': 'bo', 'suites': ['acorn-128']}";
        call("PUT", "devices/board", board).expect(201);
        put("environments/home/users/bo", "{'level': 'guest'}");
        String lastEvent = get("events?limit=1").body();

        for (String path : List.of(
                "devices/board", "channels/door", "environments/home", "environments/home/users/bo", "policy")) {
            String body = get(path).body();
            assertThat(call("PUT", path, body).expect(200).body()).isEqualTo(body);
        }

        assertThat(get("events?limit=1").body()).isEqualTo(lastEvent);
    }

    @Test
    void pagesThroughAListWithoutGapsOrRepeats() {
        List<String> ids = List.of("A1", "Z", "a-1", "a.1", "a1", "a10", "a2");
        ids.forEach(id -> put("devices/" + id, "{'profile': 'esp32', 'owner': 'many'}"));

        List<String> seen = new ArrayList<>();
        for (String after = ""; after != null; ) {
            Answer page = get("devices?owner=many&limit=3&after=" + after);
            seen.addAll(page.each("id"));
            after = page.text("next");
        }

        assertThat(seen).isEqualTo(ids);
    }

    @Test
    void saysWhyADeviceCannotReadAtEachStepOfMendingIt() {
        put("devices/phone", "{'profile': 'redmi-note-3', 'owner': 'ana'}");
        String access = "devices/phone/access?topic=door/front";
        assertThat(get("devices/phone/access?topic=k%C3%BCche").text("why")).contains("no channel", "küche");
        assertThat(get(access).text("readObstacle.check")).isEqualTo("CREDENTIALS");

        PrisecClient phone = connect(post("devices/phone/credentials", null).body());
        put("environments/home/users/ana", "{'level': 'BASIC'}");
        phone.subscribe("door/+", message -> {});
        Answer tooLow = get(access);
        assertThat(tooLow.json()).containsEntry("read", false).containsEntry("level", "BASIC");
        assertThat(tooLow.text("levelSource.id")).isEqualTo("ana");
        assertThat(tooLow.text("readObstacle.mend")).isEqualTo("set user ana to ADVANCED or higher in home");
        assertThat(tooLow.text("writeObstacle.mend")).isEqualTo("use door/phone");
        assertThat(tooLow.text("lastRefusal.code")).isEqualTo("DENIED");

        put("environments/home/users/ana", "{'level': 'ADVANCED'}");
        Answer mended = get("devices/phone/access?topic=door/phone");
        assertThat(mended.json()).containsEntry("read", true).containsEntry("write", true);
        assertThat(mended.text("why")).contains("at 1 KiB");
        assertThat(exchange(phone, phone, "door/phone", "x".repeat(1024)).suite())
                .hasToString(mended.text("suite"));
    }

    @Test
    void judgesAReaderByTheWriterThatTheTopicNames() {
        openChannel("hall", "home", "h/{writer}", "events");
        PrisecClient high = connect(enrol("high", "esp32", "home", "ADMIN"));
        PrisecClient low = connect(enrol("low", "esp32", "home", "GUEST"));
        PrisecClient reader = connect(enrolWithOneSuite("narrow"));
        String access = "devices/narrow/access?topic=h/";

        Answer beforeAnyKey = get(access + "high");
        assertThat(beforeAnyKey.json()).containsEntry("read", false);
        assertThat(beforeAnyKey.text("readObstacle.check")).isEqualTo("SUITE");
        assertThat(beforeAnyKey.text("why")).contains("the writer high");
        assertThat(get(access + "low").text("why")).contains("It can read.").doesNotContain("Writers at");
        assertThat(get(access + "absent").text("why")).contains("It can read. Writers at");

        assertThat(exchange(low, reader, "h/low", "hello").suite()).hasToString("AES-128-GCM");
        high.publish("h/high", new byte[1]);
        assertThat(get(access + "high").json()).containsEntry("read", false);
    }

    @Test
    void namesTheLevelFromWhichAnUnknownWriterCannotBeRead() {
        openChannel("board", "home", "board", "events");
        enrolWithOneSuite("slim");
        enrol("able", "esp32", "home", "GUEST");

        assertThat(get("devices/slim/access?topic=board").text("why"))
                .contains("It can write and read. Writers at ADVANCED or above will use a suite that it lacks.");
        assertThat(get("devices/able/access?topic=board").text("why")).doesNotContain("Writers at");

        // Here the higher levels get no suite at all, so there is nothing that the reader misses.
        put("channels/board", """
                {'environment': 'home', 'topic': 'board', 'kind': 'events', 'write': 'GUEST', 'read': 'GUEST',
                 'suites': ['AES-128-GCM']}""");
        assertThat(get("devices/able/access?topic=board").text("why")).doesNotContain("Writers at");
    }

    private String enrolWithOneSuite(String device) {
        put("devices/" + device, "{'profile': 'esp32', 'suites': ['AES-128-GCM']}");
        setLevel("home", device, "GUEST");
        return post("devices/" + device + "/credentials", null).body();
    }

    @Test
    void aStayEndsWhenItsTimeRunsOut() {
        put("environments/home/users/visitor", "{'level': 'GUEST', 'ttlSeconds': 1}");

        // The trail is read beside the key service, so only the sweep can have ended the stay.
        await().until(() -> get("events?code=level_expired").body().contains("visitor"));

        call("GET", "environments/home/users/visitor", null).expect(404);
    }

    @Test
    void newCredentialsEndTheOld() {
        String old = enrol("lock", "esp32", "home", "ADMIN");
        Answer fresh = post("devices/lock/credentials", null);

        assertThat(fresh.header("Cache-Control")).isEqualTo("no-store");
        assertThatThrownBy(() -> connect(old)).isInstanceOf(PrisecException.class);
        connect(fresh.body()).publish("door/lock", new byte[1]);
        assertThat(get("devices/lock/credentials").text("number")).isEqualTo(fresh.text("number"));

        delete("devices/lock/credentials");
        assertThatThrownBy(() -> connect(fresh.body())).isInstanceOf(PrisecException.class);
        assertThat(get("keys?writer=lock").each("state")).containsExactly("REVOKED");
    }
}
