package org.ubipri.prisec.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.PolicyTable;
import org.ubipri.prisec.spi.text.Json;

class PolicyTest extends OnGateway {
    private static final String ADMIN_AT_HOME =
            "{'profile': 'redmi-note-3', 'level': 'ADMIN', 'environment': 'PRIVATE'}";
    private static final String CHACHA_WINS = """
            \uFEFFsuite,bytes,sealNanos,openNanos\r
            AES-256-GCM,64,90000,90000\r
            CHACHA20-POLY1305,64,100,100\r
            """;

    @BeforeAll
    void furnish() {
        openChannel("all", "home", "home/#", "events");
        enrol("phone", "redmi-note-3", "home", "ADMIN");
    }

    @AfterEach
    void resetPolicy() {
        delete("policy");
    }

    @Test
    void selectsAsTheLibraryDoesAndRefusesWithAReason() {
        Selection expected = Selector.standard()
                .select(DeviceProfile.builtIn("redmi-note-3"), AccessLevel.ADMIN, EnvironmentType.PRIVATE);
        String weak = "{'architecture': 'avr', 'aesInstructions': false, 'suites': ['ACORN-128']}";

        assertThat(post("selections", ADMIN_AT_HOME).json()).isEqualTo(Json.parse(expected.toJson()));
        assertThat(call("POST", "selections", ADMIN_AT_HOME.replace("ADMIN", "BLOCKED"))
                        .expect(422)
                        .text("code"))
                .isEqualTo("BLOCKED");
        assertThat(call("POST", "selections", ADMIN_AT_HOME.replace("'redmi-note-3'", weak))
                        .expect(422)
                        .text("code"))
                .isEqualTo("NO_SUITE");
    }

    @Test
    void theTableFollowsThePolicy() {
        assertThat(get("policy/table?format=csv").body())
                .isEqualTo(PolicyTable.of(Selector.standard()).toCsv());

        put("policy", "{'deny': ['AES-256-GCM']}");

        assertThat(get("policy/table").each("suite"))
                .contains("CHACHA20-POLY1305")
                .doesNotContain("AES-256-GCM");
    }

    @Test
    void keepsEveryVersionAndRollsBack() {
        Answer first = put("policy", "{'deny': ['ACORN-128']}");
        long version = Long.parseLong(first.header("ETag").replace("\"", ""));
        assertThat(put("policy", first.body()).header("ETag")).isEqualTo(first.header("ETag"));
        put("policy", "{'preset': 'standards'}");

        assertThat(post("policy/rollback", "{'version': " + version + "}").body())
                .isEqualTo(first.body());

        Answer history = get("policy/versions");
        assertThat(history.each("version"))
                .startsWith("" + (version + 2), "" + (version + 1))
                .endsWith("0");
        assertThat(history.text("items.0.rollbackOf")).isEqualTo("" + version);
        assertThat(history.at("items.1.rollbackOf")).isNull();
        assertThat(history.text("items.0.actor")).isEqualTo("first token");
        assertThat(get("policy/versions/" + version).at("policy")).isEqualTo(first.json());
        call("POST", "policy/rollback", "{'version': 9999}").expect(404);
    }

    @Test
    void aRollbackThatChangesNothingMarksNoVersion() {
        put("policy", "{'deny': ['ACORN-128']}");

        post("policy/rollback", "{'version': " + get("policy/versions").text("items.0.version") + "}");

        assertThat(get("policy/versions").at("items.0.rollbackOf")).isNull();
    }

    @Test
    void keepsThePresetAndTakesBackWhatItGives() {
        put("policy", "{'preset': 'Standards', 'minimum': {'PRIVATE': {'GUEST': {'keyBits': 192}}}}");
        Answer saved = get("policy");

        assertThat(saved.text("preset")).isEqualTo("standards");
        assertThat(get("policy/versions").at("items.0.policy")).isEqualTo(saved.json());
        assertThat(put("policy", saved.body()).header("ETag")).isEqualTo(saved.header("ETag"));
        assertThat(call("PUT", "policy", "{'minimum': {'PUBLIC': {'ADMIN': {'keyBits': 128}}}}")
                        .expect(400)
                        .text("field"))
                .isEqualTo("minimum.PUBLIC.ADMIN.keyBits");
    }

    @Test
    void ofTwoEditorsWithOneETagOnlyOneSaves() {
        String tag = get("policy").header("ETag");

        List<Integer> statuses = Stream.of("ACORN-128", "LEA-128-GCM")
                .map(suite -> CompletableFuture.supplyAsync(
                        () -> call("PUT", "policy", "{\"deny\": [\"" + suite + "\"]}", adminToken(), "If-Match", tag)))
                .toList()
                .stream()
                .map(answer -> answer.join().status())
                .toList();

        assertThat(statuses).containsExactlyInAnyOrder(200, 412);
        call("DELETE", "policy", null, adminToken(), "If-Match", tag).expect(412);
        call("POST", "policy/rollback", "{\"version\": 0}", adminToken(), "If-Match", tag)
                .expect(412);
    }

    @Test
    void aPreviewSavesNothingAndComesTrue() {
        put("devices/old", "{'profile': 'redmi-note-3', 'suites': ['AES-256-GCM']}");
        post("devices/old/credentials", null);
        setLevel("home", "old", "ADMIN");
        String policy = "{'deny': ['AES-256-GCM']}";
        String tag = get("policy").header("ETag");

        Answer preview = post("policy/preview", policy);

        assertThat(get("policy").header("ETag")).isEqualTo(tag).isEqualTo(preview.header("ETag"));
        assertThat(preview.each("device")).containsExactly("old", "old", "phone");
        assertThat(preview.each("lockedOut")).containsExactly("true", "true", "false");
        assertThat(preview.text("devicesLockedOut")).isEqualTo("1");
        put("policy", policy);
        assertThat(suiteOf("phone")).isEqualTo(preview.text("items.2.after")).isNotEqualTo("AES-256-GCM");
        assertThat(get("devices/old/access?topic=home/a").text("writeObstacle.check"))
                .isEqualTo("SUITE");
        delete("devices/old");
    }

    @Test
    void uploadedEvidenceDecidesForItsDeviceOrProfile() {
        put("devices/phone/evidence", CHACHA_WINS);
        assertThat(suiteOf("phone")).isEqualTo("CHACHA20-POLY1305");
        assertThat(post("selections", ADMIN_AT_HOME).text("suite")).isEqualTo("AES-256-GCM");
        delete("devices/phone/evidence");
        assertThat(suiteOf("phone")).isEqualTo("AES-256-GCM");

        String kept = put("profiles/redmi-note-3/evidence", CHACHA_WINS).body();
        assertThat(suiteOf("phone")).isEqualTo("CHACHA20-POLY1305");
        assertThat(post("selections", ADMIN_AT_HOME).text("suite")).isEqualTo("CHACHA20-POLY1305");

        put("devices/phone/evidence", "suite,bytes,sealNanos,openNanos\nTWOFISH-256-GCM,64,1,1\n");
        assertThat(suiteOf("phone")).isEqualTo("CHACHA20-POLY1305");
        delete("devices/phone/evidence");

        Answer refusal = call("PUT", "profiles/redmi-note-3/evidence", CHACHA_WINS + "ACORN-128,64,fast,1\n");
        assertThat(refusal.expect(400).text("field")).contains("line 4");
        assertThat(get("profiles/redmi-note-3/evidence").body()).isEqualTo(kept);
        delete("profiles/redmi-note-3/evidence");
    }

    private String suiteOf(String device) {
        return get("devices/" + device + "/access?topic=home/a").text("suite");
    }
}
