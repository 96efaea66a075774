package org.ubipri.prisec.gateway.signon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.oauth2.sdk.pkce.CodeChallenge;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Rest;
import org.ubipri.prisec.spi.text.Json;

/** A provider on loopback that signs whatever a test asks, as no real one would. The console's tests use a real one. */
final class ScriptedProvider implements AutoCloseable {
    final Map<String, Object> discovery = new ConcurrentHashMap<>();
    final AtomicInteger keyDownloads = new AtomicInteger();
    volatile ECKey key = newKey();
    volatile boolean down;
    volatile boolean refusesClient;
    volatile String accessToken = "opaque";
    volatile Map<String, Object> userInfo = Map.of();

    private final HttpServer server;
    private final Map<String, Grant> grants = new ConcurrentHashMap<>();

    private record Grant(String challenge, String idToken) {}

    ScriptedProvider() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        discovery.putAll(Map.of(
                "issuer", issuer(),
                "authorization_endpoint", issuer() + "/auth",
                "token_endpoint", issuer() + "/token",
                "userinfo_endpoint", issuer() + "/me",
                "jwks_uri", issuer() + "/keys",
                "subject_types_supported", List.of("public")));
        server.createContext("/", this::answer);
        server.start();
    }

    String issuer() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    Map<String, String> settings() {
        return new HashMap<>(Map.of(
                "prisec.oidc.issuer", issuer(),
                "prisec.oidc.client-id", "prisec",
                "prisec.oidc.groups-claim", "realm_access.roles",
                "prisec.oidc.groups.admin", "operators",
                "prisec.oidc.groups.read", "staff, front desk",
                "prisec.oidc.groups.enrol", "front desk, installers"));
    }

    /** Those of a valid token for an operator, changed by names and values in turn. A null removes a claim. */
    Map<String, Object> claims(Object... changes) {
        long now = Instant.now().getEpochSecond();
        Map<String, Object> claims = new HashMap<>(Map.of(
                "iss",
                issuer(),
                "aud",
                "prisec",
                "sub",
                "1001",
                "iat",
                now - 600,
                "exp",
                now + 600,
                "preferred_username",
                "ana",
                "realm_access",
                roles("operators")));
        for (int i = 0; i < changes.length; i += 2) {
            Object value = changes[i + 1];
            claims.compute((String) changes[i], (name, before) -> value);
        }
        return claims;
    }

    static Map<String, Object> roles(String... names) {
        return Map.of("roles", List.of(names));
    }

    String jwt(Object... changes) {
        return sign(key, headerFor(key).build(), claims(changes));
    }

    static JWSHeader.Builder headerFor(ECKey signer) {
        return new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(signer.getKeyID());
    }

    static String sign(ECKey signer, JWSHeader header, Map<String, Object> claims) {
        try {
            return sign(new ECDSASigner(signer), header, claims);
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    static String sign(JWSSigner signer, JWSHeader header, Map<String, Object> claims) throws JOSEException {
        JWSObject token = new JWSObject(header, new Payload(claims));
        token.sign(signer);
        return token.serialize();
    }

    static ECKey newKey() {
        try {
            return new ECKeyGenerator(Curve.P_256).keyIDFromThumbprint(true).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Does what a browser does up to its return, and gives what it would then send. The changes are to the ID token. */
    Map<String, Object> visitFrom(Rest gateway, Object... changes) {
        Answer start = start(gateway).expect(200);
        Map<String, List<String>> query =
                URLUtils.parseParameters(URI.create(start.text("url")).getRawQuery());
        Map<String, Object> claims = claims(changes);
        claims.putIfAbsent("nonce", query.get("nonce").get(0));
        String code = UUID.randomUUID().toString();
        grants.put(
                code,
                new Grant(
                        query.get("code_challenge").get(0),
                        sign(key, headerFor(key).build(), claims)));
        return new HashMap<>(Map.of(
                "attempt",
                start.at("attempt"),
                "code",
                code,
                "state",
                query.get("state").get(0)));
    }

    static Answer start(Rest gateway) {
        return gateway.call("POST", "/console/sign-on", "{\"redirectUri\": \"" + gateway.httpUrl() + "/\"}", null);
    }

    static Answer finish(Rest gateway, Map<String, Object> callback) {
        return gateway.call("POST", "/console/session", Json.write(callback), null);
    }

    String signOn(Rest gateway, Object... changes) {
        return finish(gateway, visitFrom(gateway, changes)).expect(201).text("token");
    }

    private void answer(HttpExchange call) throws IOException {
        try (call) {
            if (down) {
                return;
            }
            if (refusesClient && call.getRequestMethod().equals("POST")) {
                call.sendResponseHeaders(401, -1);
                return;
            }
            Map<String, ?> document = switch (call.getRequestURI().getPath()) {
                case "/keys" -> {
                    keyDownloads.incrementAndGet();
                    yield new JWKSet(key).toJSONObject();
                }
                case "/token" -> redeem(new String(call.getRequestBody().readAllBytes(), UTF_8));
                case "/me" -> userInfo;
                default -> discovery;
            };
            byte[] body = Json.write(document).getBytes(UTF_8);
            call.getResponseHeaders().set("Content-Type", "application/json");
            call.sendResponseHeaders(document.containsKey("error") ? 400 : 200, body.length);
            call.getResponseBody().write(body);
        }
    }

    private Map<String, String> redeem(String body) {
        Map<String, List<String>> form = URLUtils.parseParameters(body);
        Grant grant = grants.remove(form.get("code").get(0));
        CodeVerifier verifier = new CodeVerifier(form.get("code_verifier").get(0));
        String challenge =
                CodeChallenge.compute(CodeChallengeMethod.S256, verifier).getValue();
        return grant != null && grant.challenge().equals(challenge)
                ? Map.of("token_type", "Bearer", "access_token", accessToken, "id_token", grant.idToken())
                : Map.of("error", "invalid_grant");
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
