package org.ubipri.prisec.gateway.devices;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

/** A later device of the same id inherits nothing. */
class DeviceDeletionTest extends OnGateway {
    @BeforeAll
    void aWriter() {
        enrol("writer", "esp32", "home", "BASIC");
    }

    @Test
    void aListThatBecomesEmptyAdmitsNobodyAndStaysSo() {
        enrol("nurse", "esp32", "home", "BASIC");
        channel("health", "health", "'readers': ['nurse'], 'writers': ['nurse', 'writer']");

        delete("devices/nurse");
        enrol("nurse", "esp32", "home", "BASIC");
        put("channels/health", get("channels/health").body());
        post("site", get("site").body());
        gateway.restart();

        assertThat(get("channels/health").json())
                .containsEntry("readers", List.of())
                .containsEntry("writers", List.of("writer"));
        assertThat(get("devices/nurse/access?topic=health").json())
                .containsEntry("read", false)
                .containsEntry("write", false);
    }

    @Test
    void anEntryThatAlsoNamesAUserStays() {
        enrol("ana", "esp32");
        enrol("bo", "esp32");
        put("devices/tablet", "{'profile': 'esp32', 'owner': 'ana'}");
        put("environments/home/users/bo", "{'level': 'GUEST'}");
        channel("family", "family", "'readers': ['ana', 'bo']");

        assertThat(preview("ana").text("warnings.0")).contains("ana is also a user", "readers of channel family");
        delete("devices/ana");
        delete("devices/bo");

        assertThat(get("channels/family").at("readers")).isEqualTo(List.of("ana", "bo"));
    }

    @Test
    void aPreviewNamesWhatGoesAndTakesNothing() {
        enrol("lock", "esp32", "home", "BASIC");
        channel("door", "door", "'readers': ['lock'], 'writers': ['lock', 'writer']");
        String only =
                post("tokens", "{'name': 'only', 'scopes': ['device:lock']}").text("id");
        String also = post("tokens", "{'name': 'also', 'scopes': ['device:lock', 'read']}")
                .text("id");
        String before = get("site").body() + get("tokens").body();

        Answer preview = preview("lock");

        assertThat((List<?>) preview.at("removals"))
                .map(item -> ((Map<?, ?>) item).get("kind") + " " + ((Map<?, ?>) item).get("id"))
                .containsExactlyInAnyOrder(
                        "CREDENTIALS lock",
                        "LEVEL home",
                        "WRITER door",
                        "READER door",
                        "TOKEN " + only,
                        "TOKEN_SCOPE " + also);
        assertThat(preview.body()).contains("readers of channel door, which then admit nobody");
        assertThat(preview.each("channel")).contains("door");
        assertThat(get("site").body() + get("tokens").body()).isEqualTo(before);

        delete("devices/lock");
        call("GET", "tokens/" + only, null).expect(404);
        assertThat(get("tokens/" + also).at("scopes")).isEqualTo(List.of("read"));
    }

    @Test
    void stateThatWasAddressedToItIsClosedToALaterDevice() {
        enrol("pump", "esp32", "home", "BASIC");
        channel("settings", "settings/{reader}", "'leaseSeconds': 60");
        String old = seal("settings/pump");
        call("POST", "devices/pump/open", old).expect(200);

        delete("devices/pump");
        enrol("pump", "esp32", "home", "BASIC");

        call("POST", "devices/pump/open", old).expect(403);
        call("POST", "devices/pump/open", seal("settings/pump")).expect(200);
    }

    @Test
    void stateThatItWasListedForIsClosedToALaterDeviceThatIsListedAgain() {
        enrol("carer", "esp32", "home", "BASIC");
        channel("diary", "diary", "'readers': ['carer']");
        channel("weather", "weather", "'leaseSeconds': 60");
        String old = seal("diary");
        String forAnyone = seal("weather");

        delete("devices/carer");
        enrol("carer", "esp32", "home", "BASIC");
        channel("diary", "diary", "'readers': ['carer']");

        call("POST", "devices/carer/open", old).expect(403);
        call("POST", "devices/carer/open", seal("diary")).expect(200);
        call("POST", "devices/carer/open", forAnyone).expect(200);
    }

    private Answer preview(String device) {
        return post("rights/preview", "{'action': 'DELETE_DEVICE', 'device': '" + device + "'}");
    }

    private void channel(String id, String topic, String more) {
        put(
                "channels/" + id,
                "{'environment': 'home', 'topic': '%s', 'kind': 'state', 'write': 'BASIC', 'read': 'BASIC', %s}"
                        .formatted(topic, more));
    }

    /** Returns the body that opens it. */
    private String seal(String topic) {
        Answer sealed = post("devices/writer/seal", "{'topic': '" + topic + "', 'payload': 'MQ==', 'retained': true}");
        return "{'topic': '" + topic + "', 'envelope': '" + sealed.text("envelope") + "'}";
    }
}
