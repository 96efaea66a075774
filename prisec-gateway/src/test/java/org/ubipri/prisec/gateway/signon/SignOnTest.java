package org.ubipri.prisec.gateway.signon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.signon.ScriptedProvider.finish;
import static org.ubipri.prisec.gateway.signon.ScriptedProvider.headerFor;
import static org.ubipri.prisec.gateway.signon.ScriptedProvider.roles;
import static org.ubipri.prisec.gateway.signon.ScriptedProvider.sign;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.PlainObject;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.ECKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

/** The console's own routes are called through {@code gateway}, since the OpenAPI description does not have them. */
class SignOnTest extends OnGateway {
    private final ScriptedProvider provider = new ScriptedProvider();

    @Override
    protected Map<String, String> properties() {
        Map<String, String> settings = provider.settings();
        settings.put("prisec.limits.failed-logins", "1000");
        return settings;
    }

    @AfterEach
    void resetProvider() {
        provider.accessToken = "opaque";
        provider.userInfo = Map.of();
        provider.refusesClient = false;
    }

    @AfterAll
    void stopProvider() {
        provider.close();
    }

    @Test
    void groupsGiveScopesAndTheTrailNamesThePerson() {
        call("PUT", "environments/home/users/bo", "{\"level\": 5}", provider.jwt())
                .expect(201);
        assertThat(get("events?code=LEVEL_SET&limit=1").text("items.0.actor")).matches("person [0-9a-f]{16} ana");

        String clerk = provider.jwt("realm_access", roles("front desk", "choir"), "aud", List.of("other", "prisec"));
        assertThat(me(clerk).at("scopes")).isEqualTo(List.of("enrol", "read"));
        call("DELETE", "environments/home/users/bo", null, clerk).expect(403);
        assertThat(me(provider.jwt("realm_access", Map.of("roles", "staff"))).at("scopes"))
                .isEqualTo(List.of("read"));
        assertThat(me(provider.jwt("realm_access", null, "realm_access.roles", List.of("staff")))
                        .at("scopes"))
                .isEqualTo(List.of("read"));
    }

    @Test
    void aJwtWithAWrongClaimIsToldWhich() {
        long now = Instant.now().getEpochSecond();

        assertRefused(provider.jwt("iss", provider.issuer() + "/other"), "(iss)");
        assertRefused(provider.jwt("iss", null), "(iss)");
        assertRefused(provider.jwt("aud", "another-program"), "(aud)");
        assertRefused(provider.jwt("aud", null), "(aud)");
        assertRefused(provider.jwt("exp", now - 1), "expired at " + Instant.ofEpochSecond(now - 1));
        assertRefused(provider.jwt("exp", null), "(exp)");
        assertRefused(provider.jwt("nbf", now + 300), "(nbf)");
        assertRefused(provider.jwt("sub", null), "(sub)");
        assertRefused(provider.jwt("cnf", Map.of("jkt", "thumbprint")), "(cnf)");
        assertRefused(provider.jwt("exp", "never"), "malformed");
        assertRefused(typed("logout+jwt"), "(typ)");
        me(typed("at+jwt")).expect(200);
    }

    @Test
    void aJwtThatTheProviderDidNotSignIsRefused() throws Exception {
        Map<String, Object> claims = provider.claims();
        ECKey other = ScriptedProvider.newKey();
        MACSigner publicKeyAsSecret = new MACSigner(provider.key.toPublicKey().getEncoded());
        JWSHeader shared = new JWSHeader.Builder(JWSAlgorithm.HS256)
                .keyID(provider.key.getKeyID())
                .build();
        String signed = provider.jwt();

        assertRefused(new PlainObject(new Payload(claims)).serialize(), "not signed");
        assertRefused(signed.substring(0, signed.lastIndexOf('.') + 1), "not signed");
        assertRefused(sign(publicKeyAsSecret, shared, claims), "not signed");
        assertRefused(sign(other, headerFor(provider.key).build(), claims), "not signed");
        assertRefused("eyJ.a.b", "malformed");
        assertRefused("no-jwt", "wrong or has been revoked");

        int downloads = provider.keyDownloads.get();
        for (int attempt = 0; attempt < 40; attempt++) {
            assertRefused(sign(other, headerFor(other).jwk(other.toPublicJWK()).build(), claims), "not signed");
        }
        assertThat(provider.keyDownloads.get() - downloads).isLessThan(20);
        assertThat(metrics("prisec_logins_failed_total").sum()).isGreaterThanOrEqualTo(46);
    }

    @Test
    void aPersonWithNoMappedGroupIsToldSo() {
        for (Answer refusal : List.of(
                me(provider.jwt("realm_access", roles("choir", "Operators"))),
                finish(gateway, provider.visitFrom(gateway, "realm_access", roles("choir", "Operators"))))) {
            assertThat(refusal.expect(403).text("detail"))
                    .contains("'ana' is in no group", "realm_access.roles has 'choir', 'Operators'");
        }
        assertThat(me(provider.jwt("realm_access", null, "scope", "admin"))
                        .expect(403)
                        .text("detail"))
                .contains("names no group");
    }

    @Test
    void aNamePassesForNoTokenAndNoOtherPerson() {
        String ana = me(provider.jwt()).text("actor");

        for (String name : List.of("first token", "token 5f3a9c0d1e2b4a67 ubipri", ana, "ana", "a\nfirst token")) {
            assertThat(me(provider.jwt("sub", "1002", "preferred_username", name))
                            .text("actor"))
                    .matches("person [0-9a-f]{16} .+")
                    .doesNotStartWith(ana.replace(" ana", ""));
        }
        assertThat(me(provider.jwt("preferred_username", null, "email", "ana@example.org"))
                        .text("actor"))
                .isEqualTo(ana + "@example.org");
        assertThat(me(provider.jwt("preferred_username", " ")).text("actor")).endsWith(" 1001");
        assertThat(me(provider.jwt("preferred_username", "🔑".repeat(100))).text("actor"))
                .endsWith(" " + "🔑".repeat(64));
    }

    /** Limits are counted under the same id as enrolments. */
    @Test
    void aPersonIsOneCallerInAllTheirTokens() {
        Object[] clerk = {"sub", "1003", "realm_access", roles("front desk")};
        call("PUT", "devices/lamp", "{\"profile\": \"esp32\"}", provider.jwt(clerk))
                .expect(201);

        call("POST", "devices/lamp/credentials", null, provider.jwt("realm_access", roles("front desk")))
                .expect(403);
        call("POST", "devices/lamp/credentials", null, provider.signOn(gateway, clerk))
                .expect(201);
    }

    @Test
    void aPersonFollowsTheirEnrolmentCodeToItsEnd() {
        String clerk = provider.signOn(gateway, "sub", "1004", "realm_access", roles("installers"));
        call("PUT", "devices/badge", "{\"profile\": \"esp32\"}", clerk).expect(201);
        redeem(call("POST", "devices/badge/enrolment", null, clerk)).expect(201);

        assertThat(call("GET", "devices/badge/enrolment", null, clerk).text("state"))
                .isEqualTo("UNCONFIRMED");
    }

    @Test
    void aPersonsCodesOutlastTheirSigningOutButNotTheRevocationOfASession() {
        put("devices/door", "{'profile': 'esp32'}");
        String first = provider.signOn(gateway, "sub", "1005");
        Answer invitation = call("POST", "devices/door/enrolment", null, first);
        gateway.call("DELETE", "/console/session", null, first).expect(204);
        assertThat(get("devices/door/enrolment").text("state")).isEqualTo("OPEN");

        provider.signOn(gateway, "sub", "1005");
        delete("tokens/"
                + get("events?code=SIGNED_IN&limit=1").text("items.0.detail").split(" ")[0]);

        redeem(invitation).expect(401);
        assertThat(get("devices/door/enrolment").text("state")).isEqualTo("CANCELLED");
    }

    @Test
    void aSessionLastsAnHourOrUntilItIsSignedOut() {
        String session = provider.signOn(gateway);
        Answer signedIn = get("events?code=SIGNED_IN&limit=1");
        Answer stored = get("tokens/" + signedIn.text("items.0.detail").split(" ")[0]);

        assertThat(me(session).json())
                .containsEntry("actor", me(provider.jwt()).text("actor"))
                .containsEntry("actor", signedIn.text("items.0.actor"))
                .containsEntry("session", true);
        for (String part : List.of("ana", signedIn.text("items.0.actor").split(" ")[1])) {
            assertThat(get("events?code=SIGNED_IN&actor=person+" + part).at("items.0"))
                    .isEqualTo(signedIn.at("items.0"));
        }
        assertThat(stored.json()).containsEntry("name", "ana").containsEntry("session", true);
        assertThat(Duration.between(Instant.parse(stored.text("createdAt")), Instant.parse(stored.text("expiresAt"))))
                .hasHours(1);

        gateway.call("DELETE", "/console/session", null, session).expect(204);
        me(session).expect(401);
        String program = token("read");
        gateway.call("DELETE", "/console/session", null, program).expect(404);
        me(program).expect(200);
    }

    @Test
    void onlyAPersonInTheConsoleMakesATokenThatOutlivesTheirOwn() {
        String body = "{\"name\": \"ubipri\", \"scopes\": [\"presence\"]}";
        String jwt = provider.jwt();

        assertThat(call("POST", "tokens", body, jwt).expect(201).text("expiresAt"))
                .isNotNull()
                .isEqualTo(me(jwt).text("expiresAt"));
        assertThat(call("POST", "tokens", body, provider.signOn(gateway))
                        .expect(201)
                        .json())
                .doesNotContainKey("expiresAt");
    }

    @Test
    void aCallbackCountsOnceAndOnlyForItsOwnAttempt() {
        Map<String, Object> used = provider.visitFrom(gateway);
        finish(gateway, used).expect(201);
        assertFails(used, "invalid_grant");

        Map<String, Object> wrongState = provider.visitFrom(gateway);
        wrongState.put("state", used.get("state"));
        assertFails(wrongState, "invalid_state");

        Map<String, Object> wrongVerifier = provider.visitFrom(gateway);
        wrongVerifier.put("code", provider.visitFrom(gateway).get("code"));
        assertFails(wrongVerifier, "invalid_grant");

        assertFails(provider.visitFrom(gateway, "nonce", "another"), "invalid_nonce");
        assertFails(provider.visitFrom(gateway, "aud", "another-program"), "invalid_id_token");
        assertFails(provider.visitFrom(gateway, "iss", provider.issuer() + "/other"), "invalid_id_token");
        assertFails(provider.visitFrom(gateway, "exp", Instant.now().getEpochSecond() - 120), "invalid_id_token");
    }

    @Test
    void aRefusedClientSecretIsNotTakenForAnOutage() {
        provider.refusesClient = true;

        assertFails(provider.visitFrom(gateway), "client secret");
    }

    @Test
    void groupsThatTheIdTokenLacksComeFromTheAccessTokenOrUserInfoOfTheSamePerson() {
        provider.accessToken = provider.jwt("aud", "account", "realm_access", roles("staff"));
        assertThat(me(provider.signOn(gateway, "realm_access", null)).at("scopes"))
                .isEqualTo(List.of("read"));

        provider.accessToken = "opaque";
        provider.userInfo = Map.of("sub", "1001", "realm_access", roles("operators"));
        assertThat(me(provider.signOn(gateway, "realm_access", null)).at("scopes"))
                .isEqualTo(List.of("admin"));

        provider.accessToken = provider.jwt();
        finish(gateway, provider.visitFrom(gateway, "sub", "1002", "realm_access", null))
                .expect(403);
    }

    @Test
    void theConsolesRoutesRefuseBadBodies() {
        for (String route : List.of("/console/sign-on", "/console/session")) {
            for (String body : List.of("", "[]", "{}", "{\"redirectUri\": \"a b\"}", "{\"attempt\": {}}")) {
                gateway.call("POST", route, body, null).expect(400);
            }
            gateway.call("POST", route, " ".repeat(20_000), null).expect(413);
        }
        for (String odd : List.of("{x}", "%", "a&b=c#d", "javascript:alert(1)")) {
            String url = gateway.call("POST", "/console/sign-on", "{\"redirectUri\": \"" + odd + "\"}", null)
                    .expect(200)
                    .text("url");
            assertThat(url).startsWith(provider.issuer() + "/auth?").doesNotContain("&b=", "#");
        }
    }

    private Answer redeem(Answer invitation) {
        return call("POST", "enrol", "{\"code\": \"" + invitation.text("code") + "\"}", null);
    }

    private Answer me(String token) {
        return call("GET", "me", null, token);
    }

    private String typed(String type) {
        return sign(
                provider.key,
                headerFor(provider.key).type(new JOSEObjectType(type)).build(),
                provider.claims());
    }

    private void assertRefused(String token, String reason) {
        assertThat(me(token).expect(401).text("detail")).contains(reason);
    }

    private void assertFails(Map<String, Object> callback, String reason) {
        assertThat(finish(gateway, callback).expect(401).text("detail")).contains(reason);
    }
}
