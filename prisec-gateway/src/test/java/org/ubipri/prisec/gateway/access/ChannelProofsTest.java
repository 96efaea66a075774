package org.ubipri.prisec.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.suite.Suite;

/** What an operator is told of proofs. Each test has an environment and a channel of its own, with one name. */
class ChannelProofsTest extends OnGateway {
    @Test
    void aNewChannelShowsTheProofOfItsNextKeyAndThenThatOfItsKeys() {
        String channel = channel("new", "");
        assertThat(get(channel + "/proofs").at("proofs")).isEqualTo(List.of());
        String writer = enrol("new-writer", "esp32", "new", "BASIC");
        Answer before = get(channel + "/proofs");
        assertThat(before.at("proveWriter")).isEqualTo(true);
        assertThat(fields(before, "proofs.0.", "form", "slots", "activeKeys", "writer"))
                .containsExactly("PROVEN", "2", "0", "new-writer");

        for (String reader : List.of("new-1", "new-2", "new-3")) {
            ask(enrol(reader, "esp32", "new", "GUEST"), new LinkRequest.Listen("new/#", Abilities.TAGS));
        }
        ask(writer, write("new/a", Abilities.TAGS));

        Answer proofs = get(channel + "/proofs");
        String bytes =
                String.valueOf(4 * Suite.parse(proofs.text("proofs.0.suite")).tagBits() / 8);
        Answer access = get("devices/new-writer/access?topic=new/a");
        assertThat(List.of(
                        fields(proofs, "proofs.0.", "form", "slots", "bytes"),
                        fields(access, "proof.", "form", "slots", "bytes"),
                        fields(get("keys?channel=new"), "items.0.proof.", "form", "slots", "bytes")))
                .containsOnly(List.of("PROVEN", "4", bytes));
        assertThat(proofs.text("proofs.0.activeKeys")).isEqualTo("1");
        assertThat(proofs.text("proofs.0.why")).contains("3 readers").isEqualTo(access.text("proof.why"));
        assertThat(get("devices/new-1/access?topic=new/a").at("proof")).isNull();

        setLevel("new", "new-3", "BLOCKED");
        Answer later = get(channel + "/proofs");
        assertThat(later.text("proofs.0.slots")).isEqualTo("4");
        assertThat(later.text("proofs.0.why")).contains("when the key was made", "2 readers");
    }

    @Test
    void anOwnersDeviceStandsForTheWritersOfAnIdleChannel() {
        String channel = channel("idle", ", 'writers': ['ida']");
        enrol("idle-unlisted", "esp32", "idle", "ADMIN");
        put("environments/idle/users/ida", "{'level': 'BASIC'}");
        put("devices/idle-phone", "{'profile': 'redmi-note-3', 'owner': 'ida'}");
        post("devices/idle-phone/credentials", null);

        assertThat(get(channel + "/proofs").text("proofs.0.writer")).isEqualTo("idle-phone");
    }

    @Test
    void anOldClientIsToldWhyAndEveryRouteAgrees() {
        String channel = channel("old", "");
        String old = enrol("old-lamp", "esp32", "old", "BASIC");
        double refusals = metrics("prisec_refusals_total{reason=\"NEEDS_PROOF\"")
                .findFirst()
                .orElseThrow();

        assertThat(ask(old, write("old/a", Abilities.PLAIN_ONLY))).isEqualTo(new LinkReply.Refused(Reason.NEEDS_PROOF));

        Answer access = get("devices/old-lamp/access?topic=old/a");
        assertThat(fields(access, "", "write", "read", "writeObstacle.check", "readObstacle.check", "lastRefusal.code"))
                .containsExactly("false", "false", "PROOF", "PROOF", "NEEDS_PROOF");
        assertThat(access.text("why")).contains("NEEDS_PROOF", "upgrade");
        assertThat(fields(get(channel + "/rights"), "items.0.", "write", "read"))
                .containsOnly("false");
        assertThat(metrics("prisec_refusals_total{reason=\"NEEDS_PROOF\"").sum())
                .isEqualTo(refusals + 1);

        ask(old, write("old/a", Abilities.TAGS));
        assertThat(fields(get(channel + "/rights"), "items.0.", "write", "read"))
                .containsOnly("true");
        assertThat(get(channel + "/clients").each("state")).containsExactly("READY");
    }

    @Test
    void clientsAreToldApartFilteredAndPaged() {
        String clients = channel("mix", ", 'proveWriter': false") + "/clients";
        ask(enrol("mix-a", "esp32", "mix", "BASIC"), write("mix/a", Abilities.TAGS_AND_SIGNATURES));
        ask(enrol("mix-b", "esp32", "mix", "GUEST"), new LinkRequest.Listen("mix/#", Abilities.PLAIN_ONLY));
        enrol("mix-c", "esp32", "mix", "BASIC");
        enrol("mix-d", "esp32", "mix", "BASIC");
        put("devices/mix-d", "{'profile': 'esp32', 'reportTopic': 'mix/d'}");
        for (String device : List.of("mix-e", "mix-f")) {
            put("devices/" + device, "{'profile': 'esp32', 'owner': 'max'}");
        }
        put("environments/mix/users/max", "{'level': 'GUEST'}");
        post("devices/mix-e/oscore", null);
        enrol("mix-blocked", "esp32", "mix", "BLOCKED");

        Answer all = get(clients);
        assertThat(all.each("state"))
                .containsExactly("READY", "OLD_CLIENT", "NOT_ASKED", "SEND_ONLY", "OSCORE", "NO_CREDENTIALS");
        assertThat(all.each("roles")).startsWith("[WRITER, READER]", "[READER]");
        Answer first = get(clients + "?state=old_client,NOT_ASKED&limit=1");
        Answer second = get(clients + "?state=old_client,NOT_ASKED&limit=1&after=" + first.text("next"));
        assertThat(fields(first, "", "items.0.device", "total", "byState.OSCORE"))
                .containsExactly("mix-b", "2", "1");
        assertThat(fields(second, "", "items.0.device", "next")).containsExactly("mix-c", null);
        assertThat(call("GET", clients + "?state=OLD", null).expect(400).text("field"))
                .isEqualTo("state");
        call("GET", "channels/absent/clients", null).expect(404);

        put("channels/mix", body("mix", ", 'writers': [], 'readers': ['max', 'mix-a', 'mix-blocked']"));
        assertThat(get(clients).each("device")).containsExactly("mix-a", "mix-e", "mix-f");
        assertThat(get(clients).each("roles")).containsOnly("[READER]");
    }

    @Test
    void thePreviewAndApplySayWhatTurningProofsOnThenDoes() {
        String channel = channel("on", ", 'proveWriter': false");
        String old = enrol("on-old", "esp32", "on", "BASIC");
        ask(old, write("on/a", Abilities.PLAIN_ONLY));
        post("keys/" + get("keys?channel=on").text("items.0.id") + "/retire", null);
        ask(enrol("on-new", "esp32", "on", "BASIC"), write("on/b", Abilities.TAGS));
        IntStream.range(10, 22).forEach(n -> enrol("on-quiet-" + n, "esp32", "on", "GUEST"));
        String proven = body("on", ", 'proveWriter': true");

        Answer preview = post(channel + "/preview?limit=1", proven);

        assertThat(fields(preview, "", "keysRevoked", "proofs.0.form", "clients.total", "clients.items.0.device"))
                .containsExactly("2", "PROVEN", "13", "on-old");
        assertThat(preview.text("warnings.0")).contains("revokes 2 plain keys", "retained values", "are lost");
        assertThat(preview.text("warnings.1")).contains("NEEDS_PROOF").endsWith("upgraded: on-old");
        assertThat(preview.text("warnings.2")).endsWith("on-quiet-19 and 2 more");
        assertThat(get(channel).at("proveWriter")).isEqualTo(false);
        assertThat(get("keys?channel=on").each("state")).containsExactly("ACTIVE", "RETIRED");
        for (String route : List.of("site?dryRun=true", "site")) {
            Answer applied = post(route, "{'channels': {'on': " + proven + "}}");
            assertThat(applied.at("warnings")).isEqualTo(preview.at("warnings"));
            assertThat(applied.text("keysRevoked")).isEqualTo("2");
        }
        assertThat(get("keys?channel=on").each("cause")).containsExactly("BECAME_PROVEN", "BECAME_PROVEN");
        assertThat(metrics("prisec_revocations_total{cause=\"BECAME_PROVEN\"").sum())
                .isEqualTo(2);
        assertThat(ask(old, write("on/a", Abilities.PLAIN_ONLY))).isEqualTo(new LinkReply.Refused(Reason.NEEDS_PROOF));

        assertThat(post(channel + "/preview", proven).at("warnings")).isEqualTo(List.of());
        Answer off = post(channel + "/preview", body("on", ", 'proveWriter': false"));
        assertThat(off.text("warnings.0")).contains("can seal in a writer's name");
        assertThat(off.text("clients.total")).isEqualTo("0");
    }

    @Test
    void thePreviewNamesAWriterWhoseFramesHaveNoRoomForAProof() {
        String channel = channel("tight", ", 'proveWriter': false");
        put("devices/tight-node", "{'profile': {'base': 'arduino-uno', 'maxFrameBytes': 51}}");
        setLevel("tight", "tight-node", "BASIC");
        String node = post("devices/tight-node/credentials", null).body();
        LinkRequest request = new LinkRequest.Write("tight/a", 32, LinkRequest.UNKNOWN_BATTERY, Abilities.TAGS);
        assertThat(ask(node, request)).isInstanceOf(LinkReply.Grant.class);

        assertThat(post(channel + "/preview", body("tight", ", 'proveWriter': true"))
                        .text("warnings.1"))
                .contains("NO_SUITE: tight-node", "maxFrameBytes");
    }

    @Test
    void leavingTheFieldOutChangesNothing() {
        for (boolean prove : List.of(false, true)) {
            String id = "kept-" + prove;
            String channel = channel(id, ", 'proveWriter': " + prove);
            String tag = get(channel).header("ETag");

            Answer saved = put(channel, body(id, ""));
            Answer applied = post("site", "{'channels': {'" + id + "': " + body(id, "") + "}}");

            assertThat(saved.at("proveWriter")).isEqualTo(prove);
            assertThat(List.of(saved.header("ETag"), get(channel).header("ETag")))
                    .containsOnly(tag);
            assertThat(fields(applied, "", "changes", "warnings", "unchanged")).containsExactly("[]", "[]", "1");
            assertThat(put(channel, body(id, ", 'leaseSeconds': 9")).at("proveWriter"))
                    .isEqualTo(prove);
            assertThat(get("site").at("channels." + id + ".proveWriter")).isEqualTo(prove);
            assertThat(get("channels?proveWriter=" + prove).each("id")).contains(id);
            assertThat(get("channels?proveWriter=" + !prove).each("id")).doesNotContain(id);
            assertThat(put(channel, body(id, ", 'proveWriter': " + !prove)).header("ETag"))
                    .isNotEqualTo(tag);
        }
        assertThat(call("POST", "site", get("site").body(), adminToken()).at("changes"))
                .isEqualTo(List.of());
    }

    @Test
    void openSaysWhetherTheWriterIsProvenAndRefusesAWrongProof() {
        channel("rest", "");
        enrol("rest-app", "x86-64-server", "rest", "BASIC");
        byte[] envelope = Base64.getDecoder().decode(seal());
        Answer opened = open(Base64.getEncoder().encodeToString(envelope)).expect(200);
        assertThat(opened.at("writerProven")).isEqualTo(true);
        assertThat(Instant.parse(opened.text("sealedAt")))
                .isBetween(Instant.now().minusSeconds(60), Instant.now().plusSeconds(10));

        envelope[envelope.length - 1] ^= 1;
        assertThat(open(Base64.getEncoder().encodeToString(envelope))
                        .expect(422)
                        .text("code"))
                .isEqualTo("BAD_PROOF");

        put("channels/rest", body("rest", ", 'proveWriter': false"));
        assertThat(fields(open(seal()), "", "writerProven", "sealedAt")).containsExactly("false", null);
    }

    private String seal() {
        return post("devices/rest-app/seal", "{'topic': 'rest/a', 'payload': 'AA=='}")
                .text("envelope");
    }

    private Answer open(String envelope) {
        return call("POST", "devices/rest-app/open", "{'topic': 'rest/a', 'envelope': '" + envelope + "'}");
    }

    private String channel(String id, String more) {
        put("environments/" + id, "{'type': 'PRIVATE'}");
        put("channels/" + id, body(id, more));
        return "channels/" + id;
    }

    private static String body(String id, String more) {
        return "{'environment': '%s', 'topic': '%s/#', 'kind': 'state', 'write': 'BASIC', 'read': 'GUEST'%s}"
                .formatted(id, id, more);
    }

    private static LinkRequest write(String topic, Abilities abilities) {
        return new LinkRequest.Write(topic, 0, LinkRequest.UNKNOWN_BATTERY, abilities);
    }

    private LinkReply ask(String credentials, LinkRequest request) {
        try (RawLink link = new RawLink(gateway.coapUrl(), credentials)) {
            return link.ask(request);
        }
    }

    private static List<String> fields(Answer answer, String prefix, String... names) {
        return Stream.of(names).map(name -> answer.text(prefix + name)).toList();
    }
}
