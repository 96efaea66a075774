package org.ubipri.prisec.gateway.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.TestGateway;

class SiteTest {
    private static TestGateway gateway;

    @BeforeAll
    static void start() throws IOException {
        gateway = TestGateway.start();
        apply(example("site.yaml"), "").expect(200);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void applyingTwiceChangesNothingAndIssuesCredentialsOnce() throws IOException {
        Answer first =
                apply(example("devices.csv"), "?format=csv&credentials=true").expect(200);
        Answer second =
                apply(example("devices.csv"), "?format=csv&credentials=true").expect(200);

        assertThat(first.text("credentials.2.device")).isEqualTo("tablet");
        assertThat(second.json()).containsEntry("changes", List.of()).containsEntry("credentials", List.of());
        assertThat(gateway.get("devices/cellar/access?topic=home/cellar/temperature")
                        .json())
                .containsEntry("write", true);
    }

    @Test
    void aDryRunListsTheChangesAndLeavesNoTrace() {
        String before = everything();

        Answer answer = apply("devices: {rehearsal: {profile: esp32}}", "?dryRun=true&credentials=true");

        assertThat(answer.text("changes.0")).isEqualTo("{change=CREATED, kind=device, id=rehearsal}");
        assertThat(answer.text("changes.1.kind")).isEqualTo("credentials");
        assertThat(answer.body()).doesNotContain("upKey");
        assertThat(everything()).isEqualTo(before);
    }

    @Test
    void anUpdateSaysWhichFieldsChange() {
        Answer answer = apply("""
                policy: {deny: [AES-192-GCM]}
                environments: {home: {type: public, users: {resident: guest}}}
                devices: {phone: {profile: redmi-note-3}}
                channels: {temperature: {environment: home, topic: "home/{writer}/temperature", kind: state, write: basic, read: admin}}
                """, "?dryRun=true").expect(200);

        assertThat(answer.text("changes.0.detail"))
                .contains("preset: standards -> prisec", "deny gains [AES-192-GCM]", "deny loses [RC6-128-GCM, ");
        assertThat(answer.text("changes.1.detail")).isEqualTo("type: PRIVATE -> PUBLIC");
        assertThat(answer.text("changes.2.detail")).isEqualTo("owner: resident -> (not set)");
        assertThat(answer.text("changes.3.detail")).isEqualTo("level: ADMIN -> GUEST");
        assertThat(answer.text("changes.4.detail")).isEqualTo("read: GUEST -> ADMIN");
    }

    @Test
    void aNameThatMatchesOnlyInAnotherCaseGetsAWarning() {
        Answer answer = apply("""
                environments: {home: {type: private, users: {Resident: blocked, resident: admin, newcomer: guest}}}
                channels: {c: {environment: home, topic: c, kind: state, write: basic, read: basic, readers: [LOCK, phone]}}
                """, "?dryRun=true").expect(200);

        assertThat(answer.at("warnings"))
                .isEqualTo(List.of(
                        "LOCK stands for no device, since letter case counts in ids; did you mean lock?",
                        "Resident stands for no device, since letter case counts in ids; did you mean resident?"));
    }

    @Test
    void anExportAppliesToAnEmptyGatewayAndComesBackTheSameWithoutPassingVisits() {
        apply("""
                environments: {"007": {type: public, users: {"no": 2, a-b: guest, a_b: admin, "1e3": basic}}}
                devices: {"1.10": {profile: {base: esp32, batteryMah: 500}, owner: "null"}, "true": {profile: esp32}}
                """, "").expect(200);
        gateway.put("environments/007/users/passer-by", "{'level': 'ADMIN', 'ttlSeconds': 600}");
        Map<String, Object> site = gateway.get("site").json();
        String yaml = Documents.toYaml(site);

        assertThat(yaml).doesNotContain("passer-by", "!!");
        assertThat(apply(yaml, "").json()).containsEntry("changes", List.of());
        try (TestGateway empty = TestGateway.start()) {
            empty.call("POST", "site", yaml, empty.adminToken()).expect(200);
            assertThat(empty.get("site").json()).isEqualTo(site);
        }
    }

    @Test
    void listsAndSpreadsheetsSayWhatMapsDo() {
        apply("""
                environments: {shed: {type: PRIVATE, devices: {pump: BASIC}}}
                devices: {pump: {profile: esp32, suites: [AES-128-GCM, ACORN-128]}}
                """, "").expect(200);

        for (String same : List.of(
                """
                {"devices": [{"id": "pump", "profile": "ESP32", "suites": ["acorn-128", "aes-128-gcm"]}],
                 "environments": [{"id": "shed", "type": 2, "devices": [{"id": "pump", "level": 3}]}]}
                """,
                "\uFEFFLevel;Environment;ID;Profile;Suites\r\nbasic; shed ;pump;esp32;\"ACORN-128, AES-128-GCM\"\r\n;;;;\r\n",
                "# Exported: today\nPumps, by shed\n\n;id;profile;;suites\n;pump;esp32;;acorn-128 aes-128-gcm")) {
            assertThat(apply(same, same.startsWith("{") ? "" : "?format=csv")
                            .expect(200)
                            .json())
                    .containsEntry("changes", List.of());
        }
    }

    @Test
    void aChannelMayTakeTopicsThatALaterOneGivesUp() {
        String channel = "%s: {environment: home, topic: '%s', kind: events, write: GUEST, read: GUEST}";
        apply("channels: {" + channel.formatted("wide", "garden/#") + "}", "").expect(200);

        apply(
                        "channels: {" + channel.formatted("pond", "garden/pond") + ", "
                                + channel.formatted("wide", "garden/lawn/#") + "}",
                        "")
                .expect(200);

        assertThat(gateway.get("channels/pond").text("topic")).isEqualTo("garden/pond");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            device: {}                                             | device: unknown field; did you mean devices?
            environments: {a: {type: privat}}                      | environments.a.type: unknown environment type
            environments: {a: {type: 2, users: {u: boss}}}         | environments.a.users.u.level: unknown access level
            environments: {a: {type: 2, users: {u: }}}             | environments.a.users.u.level: this field is required
            environments: {a: {type: 2, devices: {ghost: guest}}}  | environments.a.devices.ghost: there is no device 'ghost'
            environments: [{id: a, type: 2}, {id: a, type: 3}]     | environments[1]: 'a' is given twice
            environments: home                                     | environments: expected entries
            policy: strict                                         | policy: unknown
            channels: {c: {environment: mars, topic: m, kind: state, write: 2, read: 2}}        | channels.c.environment: there is no
            channels: {c: {environment: home, topic: 'home/#', kind: state, write: 2, read: 2}} | channels.c: topic: home/# overlaps
            """)
    void aFaultyDocumentNamesItsPlaceAndChangesNothing(String fault, String message) {
        assertRefused("devices: {innocent: {profile: esp32}}\n" + fault, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            b,esp23,,,                | line 3, column 2 (profile): unknown
            b c,esp32,,,              | line 3, column 1 (id): 'b c' is not an id
            b,,,,                     | line 3, column 2 (profile): this field is required
            b,esp32,AES-128,,         | line 3, column 3 (suites): unknown suite
            b,esp32,,home,            | line 3: give both
            b,esp32,,mars,guest       | line 3: there is no environment 'mars'
            a,wemos-d1,,,             | line 3, column 1 (id): line 2 says otherwise of a
            a,esp32,,home,admin       | line 3, column 5 (level): line 2 says otherwise of a
            """)
    void aFaultyRowNamesItsLineAndChangesNothing(String row, String message) {
        assertSheetRefused("id,profile,suites,environment,level\na,esp32,,home,guest\n" + row, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id,profile,place,access level   | line 1, column 3: unknown heading 'place'
            id,profile,user                 | line 1, column 3: unknown heading 'user'
            a,esp32\\nid,profile            | line 1: it stands above the heading on line 2
            id,,profile                     | line 2, column 2: this column has no heading
            """)
    void noColumnIsDroppedInSilence(String heading, String message) {
        assertSheetRefused(heading.replace("\\n", "\n") + "\nkid,esp32", message);
    }

    @Test
    void aSecondDocumentIsNamed() {
        assertRefused("devices: {}\n---\nchannels: {}", "line 2, column 1: a second document begins here");
    }

    @Test
    void theRequestNamesTheFormatAndTheTextNeverDoes() {
        String json = """
                {"channels": {"cams": {"readers": [
                    "profile-cam",
                    "phone"
                  ],
                  "environment": "home", "topic": "cams", "kind": "events", "write": 2, "read": 2}}}
                """;
        String csv = "id,profile\ntyped,esp32";

        apply(json, "?dryRun=true").expect(200);
        sendAs("application/json", json, "").expect(200);
        sendAs("application/x-www-form-urlencoded", json, "").expect(200);
        sendAs("Text/CSV; charset=utf-8", csv, "").expect(200);
        sendAs("application/x-www-form-urlencoded", csv, "&format=csv").expect(200);
        sendAs("text/csv", json, "&format=json").expect(200);
        sendAs("text/csv", json, "").expect(400);
        assertRefused(csv, "expected a site in YAML or JSON");
    }

    @Test
    void aColumnMarkedWithAHashIsIgnored() {
        apply("id,profile,# level of charge\nnoted,esp32,full", "?format=csv").expect(200);
        apply("# place,id,profile\nhall,noted,esp32", "?format=csv").expect(200);

        assertThat(gateway.get("devices/noted").text("profile")).isEqualTo("esp32");
    }

    @Test
    void aChannelsDurationsFollowItsKindUnlessTheyWereSet() {
        assertThat(gateway.get("channels/temperature").json()).doesNotContainKeys("leaseSeconds", "retentionSeconds");
    }

    @Test
    void readingNeedsTheScopeReadAndApplyingTheScopeAdmin() {
        String token = gateway.token("read", "enrol", "presence");

        gateway.call("GET", "site", null, token).expect(200);
        gateway.call("POST", "site", "devices: {}", token).expect(403);
    }

    private static Answer sendAs(String type, String file, String query) {
        return gateway.call("POST", "site?dryRun=true" + query, file, gateway.adminToken(), "Content-Type", type);
    }

    private static void assertSheetRefused(String file, String message) {
        assertRefused(file, "&format=csv", message);
    }

    private static void assertRefused(String file, String message) {
        assertRefused(file, "", message);
    }

    private static void assertRefused(String file, String query, String message) {
        String before = everything();

        assertThat(apply(file, "?credentials=true" + query).expect(400).text("detail"))
                .startsWith(message);
        assertThat(everything()).isEqualTo(before);
    }

    private static String everything() {
        return gateway.get("site").body() + gateway.get("events").body();
    }

    private static Answer apply(String file, String query) {
        return gateway.call("POST", "site" + query, file, gateway.adminToken());
    }

    private static String example(String name) throws IOException {
        return Files.readString(Path.of("../examples", name));
    }
}
