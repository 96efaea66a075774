package org.ubipri.prisec.gateway.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

/** What becomes of entries that a file had when it was last applied, and has no longer. */
class MissingEntriesTest extends OnGateway {
    private static final String USERS = "name: %s\nenvironments: {%1$s: {type: private, users: {%s}}}";

    @Test
    void nothingChangesUntilTheyArePruned() {
        post("site", USERS.formatted("flat", "ana: admin, bo: admin"));
        put("environments/flat/users/cy", "{'level': 'GUEST'}");
        put("environments/flat/users/bo", "{'level': 'ADMIN'}");
        gateway.restart();
        String smaller = USERS.formatted("flat", "ana: basic");
        String before = everything();

        Answer refusal = call("POST", "site", smaller).expect(409);
        Answer rehearsal = post("site?dryRun=true", smaller);

        assertThat(refusal.text("code")).isEqualTo("MISSING_ENTRIES");
        assertThat(refusal.text("detail")).contains("user bo in flat");
        assertThat(items(refusal, "missing")).containsExactly("level user bo in flat");
        assertThat(rehearsal.at("missing")).isEqualTo(refusal.at("missing"));
        assertThat(items(rehearsal, "changes")).containsExactly("UPDATED level user ana in flat");
        assertThat(items(post("site?dryRun=true&prune=true", smaller), "changes"))
                .contains("REMOVED level user bo in flat");
        assertThat(everything()).isEqualTo(before);

        post("site?prune=true", smaller);
        assertThat(get("environments/flat/users").each("id")).containsExactly("ana", "cy");
        assertThat(post("site", smaller).at("changes")).isEqualTo(List.of());
    }

    @Test
    void whatIsKeptIsNoLongerTheFiles() {
        post("site", USERS.formatted("shop", "ana: admin, bo: admin"));
        String smaller = USERS.formatted("shop", "ana: admin");

        assertThat(items(post("site?keep=true", smaller), "changes")).containsExactly("RELEASED level user bo in shop");
        post("site?prune=true", smaller);

        get("environments/shop/users/bo");
    }

    @Test
    void whatWasDeletedAndMadeAgainOverRestIsNoLongerTheFiles() {
        post("site", """
                name: again
                environments: {yard: {type: public, users: {ana: guest}}}
                devices: {gate: {profile: esp32}}
                channels: {gate: {environment: yard, topic: gate, kind: events, write: 2, read: 2}}
                """);
        String site = get("site").body();
        List.of("channels/gate", "devices/gate", "environments/yard").forEach(this::delete);
        post("site", site);

        assertThat(post("site?prune=true", "name: again").at("changes")).isEqualTo(List.of());
    }

    @Test
    void everyKindOfEntryIsPrunedAndWhatGoesWithADeviceIsSaidFirst() {
        post("site", """
                name: whole
                policy: standards
                environments: {barn: {type: private, users: {ana: admin}, devices: {cow: basic}}}
                devices: {cow: {profile: esp32}}
                channels: {milk: {environment: barn, topic: milk, kind: events, write: 2, read: 2}}
                """);
        token("device:cow");
        String renamed =
                "name: whole\nchannels: {cream: {environment: home, topic: milk, kind: events, write: 2, read: 2}}";

        assertThat(call("POST", "site?dryRun=true", renamed).body()).contains("the token 'device:cow'");
        assertThat(items(post("site?prune=true", renamed), "changes"))
                .containsExactlyInAnyOrder(
                        "CREATED channel cream",
                        "REMOVED channel milk",
                        "REMOVED policy policy",
                        "REMOVED level user ana in barn",
                        "REMOVED level device cow in barn",
                        "REMOVED device cow",
                        "REMOVED environment barn");

        assertThat(get("site").body() + get("tokens").body()).doesNotContain("cow", "barn", "standards");
    }

    @Test
    void anEnvironmentIsNotPrunedFromUnderOthersLevels() {
        post("site", USERS.formatted("lab", "ana: admin"));
        put("environments/lab/users/visitor", "{'level': 'GUEST'}");
        String before = everything();

        assertThat(call("POST", "site?prune=true", "name: lab").expect(409).text("detail"))
                .contains("user visitor");
        assertThat(everything()).isEqualTo(before);
    }

    @Test
    void whatAnotherFileHasIsNeverPruned() {
        String both = "devices: {moved: {profile: esp32}, shared: {profile: esp32}}";
        post("site?path=/a.yaml", both);
        post("site?path=/b.yaml", both);

        Answer moved = post("site?path=/a.yaml", "devices: {shared: {profile: esp32}}");
        assertThat(moved.text("changes.0.detail")).contains("/b.yaml");

        assertThat(call("POST", "site?path=/a.yaml", "devices: {}").expect(409).text("missing.0.detail"))
                .contains("/b.yaml");
        assertThat(items(post("site?path=/a.yaml&prune=true", "devices: {}"), "changes"))
                .containsExactly("RELEASED device shared");
        assertThat(items(call("POST", "site?path=/b.yaml", "devices: {}"), "missing"))
                .containsExactly("device moved", "device shared");
    }

    @Test
    void aNameOutlastsAMoveAndTakesOverWhatThePathHad() {
        post("site?path=/old.yaml", "devices: {first: {profile: esp32}}");
        call("POST", "site?path=/old.yaml", "name: named").expect(409);
        post("site?path=/old.yaml", "name: named\ndevices: {first: {profile: esp32}}");

        assertThat(items(post("site?path=/new.yaml&prune=true", "name: named"), "changes"))
                .containsExactly("REMOVED device first");
    }

    @Test
    void aPrunedDeviceLeavesTheListsThatStillNameIt() {
        String channel = "name: listed\nchannels: {c: {environment: home, topic: c, kind: events, write: 2, read: 2,"
                + " readers: [spy]}}\n";
        post("site", channel + "devices: {spy: {profile: esp32}}");

        assertThat(post("site?prune=true", channel).text("warnings.0")).contains("channels.c", "spy");
        assertThat(get("channels/c").at("readers")).isEqualTo(List.of());
    }

    @Test
    void pruningALevelLiftsNoTimedBlock() {
        put("devices/toy", "{'profile': 'esp32', 'owner': 'ana'}");
        String file = "name: den\nenvironments: {den: {type: private, users: {ana: admin%s}, devices: {%s}}}";
        post("site", file.formatted(", bo: guest", "toy: basic"));
        put("environments/den/devices/toy", "{'level': 'BLOCKED', 'ttlSeconds': 600}");
        put("environments/den/users/bo", "{'level': 'ADMIN', 'ttlSeconds': 600}");

        post("site?prune=true", file.formatted("", ""));

        assertThat(get("environments/den/devices/toy").text("afterwards.source"))
                .isEqualTo("OWNER");
        call("GET", "environments/den/users/bo", null).expect(404);
    }

    @Test
    void aBlockThatLeavesAFileSaysWhoseLevelWouldCount() {
        String file = """
                name: nursery
                environments: {nursery: {type: private, users: {dee: admin}, devices: {%s}}}
                devices: {doll: {profile: esp32, owner: dee}}
                """;
        post("site", file.formatted("doll: blocked"));

        assertThat(call("POST", "site", file.formatted("")).expect(409).text("missing.0.detail"))
                .isEqualTo("it is BLOCKED; without it the level of user dee counts, now ADMIN");
    }

    @Test
    void pruningNeedsAKnownFileAndExcludesKeeping() {
        assertThat(call("POST", "site?prune=true", "devices: {}").expect(400).text("field"))
                .isEqualTo("name");
        call("POST", "site?prune=true&keep=true", "name: any").expect(400);
    }

    private String everything() {
        return get("site").body() + get("events").body();
    }

    private static List<String> items(Answer answer, String list) {
        return ((List<?>) answer.at(list))
                .stream()
                        .map(item -> (Map<?, ?>) item)
                        .map(item -> (item.containsKey("change") ? item.get("change") + " " : "") + item.get("kind")
                                + " " + item.get("id"))
                        .toList();
    }
}
