package org.ubipri.prisec.gateway.devices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.gateway.testing.Mailbox.bytes;
import static org.ubipri.prisec.gateway.testing.Mailbox.eventually;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;
import org.ubipri.prisec.gateway.testing.RawLink;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.text.Json;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EnrolmentTest extends OnGateway {
    private static final String TIMES = "suite,bytes,sealNanos,openNanos\nAES-128-GCM,16,100,100\n";
    private static final int FAILED_LOGINS = 100;

    @Override
    protected Map<String, String> properties() {
        return Map.of("prisec.limits.failed-logins", Integer.toString(FAILED_LOGINS));
    }

    @BeforeAll
    void furnish() {
        openChannel("states", "home", "home/{writer}", "state");
        openChannel("inbox", "home", "inbox/{reader}", "state");
    }

    @Test
    void aCodeGivesWorkingCredentialsOnceAndEachStepIsInTheTrail() {
        Answer issued = invite("phone", "auto");
        String code = issued.text("code");
        assertThat(code).matches("([0-9A-HJKMNP-TV-Z]{4}-){6}[0-9A-HJKMNP-TV-Z]{4}");
        assertThat(issued.text("invitation")).isEqualTo("prisec+" + httpUrl() + "/enrol/" + code);
        assertThat(Duration.between(Instant.parse(issued.text("issuedAt")), Instant.parse(issued.text("expiresAt"))))
                .hasMinutes(10);
        assertThat(stateOf("phone")).isEqualTo("OPEN");

        Answer credentials = redeem(Map.of("code", code, "profile", "redmi-note-3", "calibration", TIMES))
                .expect(201);
        assertThat(credentials.header("Cache-Control")).isEqualTo("no-store");
        assertThat(get("devices/phone").json())
                .containsEntry("profile", "redmi-note-3")
                .containsEntry("profileReported", true);
        assertThat(get("devices/phone/evidence").body()).contains("AES-128-GCM,16");
        assertThat(get("devices/phone/enrolment").json())
                .containsEntry("state", "UNCONFIRMED")
                .containsEntry("usedFrom", "127.0.0.1")
                .containsEntry("number", credentials.at("number"))
                .doesNotContainKeys("code", "invitation", "qrCode");
        redeem(code).expect(401);

        PrisecClient phone = connect(credentials.body());
        assertThat(exchange(phone, phone, "home/phone", "on").writer()).isEqualTo("phone");
        assertThat(stateOf("phone")).isEqualTo("COMPLETE");
        assertThat(get("events?device=phone&type=CHANGE").each("code"))
                .startsWith(
                        "CREDENTIALS_CONFIRMED",
                        "CREDENTIALS_ISSUED",
                        "EVIDENCE_SAVED",
                        "DEVICE_SAVED",
                        "ENROLMENT_CODE_USED",
                        "ENROLMENT_OPENED");
    }

    @Test
    void noStoredRowHoldsACode(@TempDir Path directory) throws IOException {
        String open = invite("sealed", "esp32").text("code");
        String used = invite("unsealed", "esp32").text("code");
        redeem(used).expect(201);
        redeem(used).expect(401);
        backUp(directory.resolve("backup"));
        try (InputStream rows = new GZIPInputStream(Files.newInputStream(directory.resolve("backup")))) {
            assertThat(new String(rows.readAllBytes(), UTF_8).replace("-", ""))
                    .contains(HexFormat.of().formatHex(EnrolmentCodes.hash(open)), "ENROLMENT_CODE_USED")
                    .doesNotContain(open.replace("-", ""), used.replace("-", ""));
        }
    }

    @Test
    void aLostAnswerShowsAndAnotherCodeEndsItsCredentials() {
        String lost = redeem(invite("lamp", "auto").text("code")).body();
        assertThat(get("devices/lamp/access?topic=home/lamp").text("why"))
                .contains("never used the credentials from its enrolment");

        String again = post("devices/lamp/enrolment", null).text("code");
        String second =
                redeem(Map.of("code", again, "profile", "wemos-d1")).expect(201).body();
        assertThat(get("devices/lamp").text("profile")).isEqualTo("wemos-d1");
        assertThatThrownBy(() -> connect(lost)).isInstanceOf(PrisecException.class);
        assertThat(stateOf("lamp")).isEqualTo("UNCONFIRMED");
        try (RawLink link = new RawLink(gateway.coapUrl(), second)) {
            link.ask(new LinkRequest.Write("home/lamp", 0, 255, Abilities.TAGS));
        }
        assertThat(stateOf("lamp")).isEqualTo("COMPLETE");
        assertThat(get("devices/lamp/access?topic=home/lamp").text("why")).doesNotContain("enrolment");
    }

    @ParameterizedTest
    @CsvSource({"POST,/enrolment", "DELETE,/enrolment", "POST,/credentials", "DELETE,/credentials", "DELETE,''"})
    void aCodeEndsWith(String method, String route) {
        for (boolean hasCredentials : List.of(false, true)) {
            delete("devices/ended");
            if (hasCredentials) {
                enrol("ended", "esp32");
            }
            String code = invite("ended", "esp32").text("code");
            call(method, "devices/ended" + route, null).expectSuccess();
            put("devices/ended", "{'profile': 'esp32'}");
            redeem(code).expect(401);
            assertThat(get("events?device=ended&type=CHANGE&limit=6").each("code"))
                    .contains("ENROLMENT_CANCELLED");
        }
    }

    @Test
    void whyNotFollowsTheCodeToItsExpiry() {
        String access = "devices/slow/access?topic=home/slow";
        put("devices/slow", "{'profile': 'auto'}");
        assertThat(get(access).text("readObstacle.mend")).isEqualTo("issue an enrolment code for it");
        post("devices/slow/enrolment", null);
        assertThat(get(access).text("why")).contains("It cannot write or read: it has not used its enrolment code");

        String code = post("devices/slow/enrolment", "{'ttlSeconds': 1}").text("code");
        eventually().until(() -> stateOf("slow").equals("EXPIRED"));
        redeem(code).expect(401);
        assertThat(get(access).text("writeObstacle.problem")).contains("expired unused");
    }

    @Test
    void aRefusedRequestLeavesTheCodeOpenAndTheDeviceAsItWas() {
        put("devices/picky", "{'profile': 'auto', 'suites': ['AES-128-GCM']}");
        String code = post("devices/picky/enrolment", null).text("code");
        Map<String, ?> otherSuite = Map.of("base", "esp32", "suites", List.of("ACORN-128"));
        Map.of(
                        Map.of("code", code), "profile",
                        Map.of("code", code, "profile", "auto"), "profile",
                        Map.of("code", code, "profile", Map.of("architecture", "z80")), "profile.architecture",
                        Map.of("code", code, "profile", otherSuite), "suites",
                        Map.of("code", code, "profile", "esp32", "calibration", "a,b"), "calibration",
                        Map.of("code", code, "profile", "esp32", "owner", "ana"), "owner")
                .forEach((body, field) ->
                        assertThat(redeem(body).expect(400).text("field")).startsWith(field));
        redeem(Map.of("code", code, "calibration", " ".repeat(70_000))).expect(413);

        String policy = get("policy").body();
        put("policy", "{'deny': ['AES-128-GCM']}");
        Answer denied = redeem(Map.of("code", code, "profile", "esp32", "calibration", TIMES));
        put("policy", policy);
        denied.expect(422);
        call("GET", "devices/picky/evidence", null).expect(404);
        assertThat(get("devices/picky").text("profile")).isEqualTo("auto");
        redeem(code).expect(201);
    }

    @Test
    void aCodeIsTakenAsPeopleTypeOrPasteIt() {
        String code = "01AB-CDEF-GHJK-MNPQ-RSTV-WXYZ-2345";
        assertThat(List.of(
                        " " + code.toLowerCase(Locale.ROOT) + "\r\n",
                        code.replace("-", ""),
                        code.replace('-', '\u00a0'),
                        "\u201c" + code.replace('-', '\u2013') + "\u201d\u200b",
                        code.replace("01", "Ol"),
                        code.replace("01", "oI"),
                        code.replace("2345", "\uff12\uff13\uff14\uff15")))
                .allSatisfy(typed -> assertThat(EnrolmentCodes.hash(typed)).isEqualTo(EnrolmentCodes.hash(code)));
        assertThat(EnrolmentCodes.hash(code.replace('5', '6'))).isNotEqualTo(EnrolmentCodes.hash(code));
        redeem(invite("typed", "esp32").text("code").toLowerCase(Locale.ROOT).replace('-', ' '))
                .expect(201);
    }

    @Test
    void theLinkGetsASuiteThatTheClientHasOrTheCodeStaysOpen() {
        String code = invite("script", "arduino-uno").text("code");

        for (List<String> useless : List.of(List.<String>of(), List.of("ROT-13"))) {
            assertThat(redeem(Map.of("code", code, "suites", useless))
                            .expect(422)
                            .body())
                    .contains("NO_SUITE", "no known suite", "such as SPECK128-256-GCM");
        }
        assertThat(redeem(Map.of("code", code, "suites", List.of(Map.of())))
                        .expect(400)
                        .text("field"))
                .startsWith("suites");

        Map<String, ?> body = Map.of("code", code, "suites", List.of("ROT-13", "aes_192_gcm", "AES-128-GCM"));
        assertThat(redeem(body).expect(201).text("suite")).isEqualTo("AES-192-GCM");
    }

    @Test
    void aClientCannotEnrolInASuiteThatItsDeviceDoesNotList() {
        put("devices/listed", "{'profile': 'auto', 'suites': ['AES-256-GCM']}");
        String code = post("devices/listed/enrolment", null).text("code");
        Map<String, ?> profile = Map.of("architecture", "aarch64", "aesInstructions", false);

        redeem(Map.of("code", code, "profile", profile, "suites", List.of("CHACHA20-POLY1305")))
                .expect(422);
        assertThat(get("devices/listed").text("profile")).isEqualTo("auto");
        redeem(Map.of("code", code, "profile", profile, "suites", List.of("CHACHA20-POLY1305", "AES-256-GCM")))
                .expect(201);
    }

    @Test
    void aNamedProfileStays() {
        redeem(invite("named", "arduino-uno").text("code")).expect(201);
        assertThat(get("devices/named").json()).isEqualTo(Map.of("id", "named", "profile", "arduino-uno"));
    }

    @Test
    void aSiteFileLeavesAnAutoDeviceToItsEnrolmentAndThenKeepsWhatItReported() {
        String file = "{'devices': {'tablet': {'profile': 'Auto'}}}";
        Answer applied = post("site?credentials=true", file);
        assertThat(applied.at("credentials")).isEqualTo(List.of());
        assertThat(applied.text("warnings.0")).contains("tablet");
        assertThat(get("site").text("devices.tablet.profile")).isEqualTo("auto");
        assertThat(get("standings/tablet").text("profile")).isEqualTo("auto");
        for (String needsProfile : List.of("devices/tablet/credentials", "devices/tablet/oscore")) {
            assertThat(call("POST", needsProfile, null).expect(422).text("detail"))
                    .contains("auto");
        }
        call("POST", "selections", "{'device': 'tablet', 'level': 'GUEST', 'environment': 'PRIVATE'}")
                .expect(422);

        setLevel("home", "tablet", "GUEST");
        connect(enrol("sender", "esp32", "home", "GUEST")).publish("inbox/tablet", bytes("early"));
        redeem(post("devices/tablet/enrolment", null).text("code")).expect(201);
        assertThat(post("site", file).at("changes")).isEqualTo(List.of());
        assertThat(post("site", get("site").body()).at("changes")).isEqualTo(List.of());
        assertThat(get("devices/tablet").text("profile")).isEqualTo("esp32");
    }

    @Test
    void anEnrolTokenInvitesOnlyItsOwnDeviceAndOnlyUntilThatHasCredentials() {
        String token = token("enrol");
        String other = token("enrol");
        String route = "devices/badge/enrolment";
        call("PUT", "devices/badge", "{\"profile\": \"auto\"}", token).expect(201);
        String code = call("POST", route, null, token).expect(201).text("code");
        Stream.of("GET", "POST", "DELETE")
                .forEach(method -> call(method, route, null, other).expect(403));
        call("GET", "devices", null, code).expect(401);
        redeem(token).expect(401);

        redeem(code).expect(201);
        assertThat(call("GET", route, null, token).text("state")).isEqualTo("UNCONFIRMED");
        call("POST", route, null, token).expect(403);
        call("POST", "devices/badge/credentials?rotate=true", null, token).expect(403);
    }

    @Test
    void aRevokedTokenTakesItsCodesWithIt() {
        Answer token = post("tokens", "{'name': 'stolen', 'scopes': ['admin']}");
        put("devices/safe", "{'profile': 'esp32'}");
        String code = call("POST", "devices/safe/enrolment", null, token.text("token"))
                .text("code");
        delete("tokens/" + token.text("id"));
        redeem(code).expect(401);
        assertThat(stateOf("safe")).isEqualTo("CANCELLED");
    }

    @Test
    void aCodeExpiresNoLaterThanItsToken() {
        Answer token = post("tokens", "{'name': 'installer', 'scopes': ['admin'], 'ttlSeconds': 300}");
        put("devices/late", "{'profile': 'esp32'}");
        assertThat(call("POST", "devices/late/enrolment", null, token.text("token"))
                        .text("expiresAt"))
                .isEqualTo(token.text("expiresAt"));
    }

    @Test
    void aCodeEndsWhenAnOscoreContextIsTheFirstCredentials() {
        String code = invite("valve", "esp32").text("code");
        post("devices/valve/oscore", null);
        redeem(code).expect(401);
    }

    @Test
    void aLostAnswerDoesNotReadAsCompleteAfterARotation() {
        redeem(invite("fan", "esp32").text("code")).expect(201);
        connect(post("devices/fan/credentials?rotate=true", null).body());
        call("GET", "devices/fan/enrolment", null).expect(404);
    }

    @Test
    void theInvitationNamesTheAddressAndCertificateOfAProxy() {
        put("devices/far", "{'profile': 'esp32'}");
        String shown = "sha256 Fingerprint=" + "AB:".repeat(31) + "AB";
        Answer issued = post(
                "devices/far/enrolment",
                "{'url': 'HTTPS://Home_1.example/prisec/api/v1/', 'fingerprint': '" + shown + "'}");
        assertThat(issued.text("invitation"))
                .isEqualTo("prisec+https://home_1.example/prisec/enrol/" + issued.text("code") + "/" + "ab".repeat(32));
        Map.of(
                        "{'url': 'https://user:secret@example.org'}",
                        "url",
                        "{'fingerprint': '" + shown + "'}",
                        "fingerprint",
                        "{'ttlSeconds': 86401}",
                        "ttlSeconds")
                .forEach((body, field) -> assertThat(call("POST", "devices/far/enrolment", body)
                                .expect(400)
                                .text("field"))
                        .isEqualTo(field));
        redeem(issued.text("code")).expect(201);
    }

    /** Last, since it spends this address's share of failures. */
    @Test
    @Order(Integer.MAX_VALUE)
    void wrongCodesShareTheThrottleOfWrongTokensAndARightOneStillPasses() {
        String code = invite("patient", "esp32").text("code");
        redeem("wrong").expect(401);
        assertThat(Stream.generate(() -> redeem("wrong").status())
                        .limit(10 * FAILED_LOGINS)
                        .anyMatch(status -> status == 429))
                .isTrue();
        assertThat(Stream.generate(() -> call("GET", "devices", null, "wrong").status())
                        .limit(FAILED_LOGINS / 4))
                .contains(429);
        assertThat(get("events?code=LOGIN_FAILED").each("actor")).contains("REST client");
        redeem(code).expect(201);
    }

    private Answer invite(String device, String profile) {
        put("devices/" + device, "{'profile': '" + profile + "'}");
        setLevel("home", device, "GUEST");
        return post("devices/" + device + "/enrolment", null).expect(201);
    }

    private Answer redeem(String code) {
        return redeem(Map.of("code", code, "profile", "esp32"));
    }

    private Answer redeem(Map<String, ?> body) {
        return call("POST", "enrol", Json.write(body), null);
    }

    private String stateOf(String device) {
        return get("devices/" + device + "/enrolment").text("state");
    }
}
