package org.ubipri.prisec.gateway.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.OnGateway;

class TokensTest extends OnGateway {
    private static final String CHOSEN = "a-token-that-a-person-chose";

    @Override
    protected Map<String, String> properties() {
        return Map.of("prisec.admin-token", CHOSEN);
    }

    @Test
    void takesTheFirstTokenAsGivenAndKeepsNoCopy() {
        call("GET", "tokens", null, CHOSEN).expect(200);
        assertThat(gateway.directory().resolve("admin-token")).doesNotExist();
        assertThat(call("GET", "tokens", null, null).expect(401).header("WWW-Authenticate"))
                .isEqualTo("Bearer");
    }

    @Test
    void aTokenActsInItsOwnNameUntilItIsRevoked() {
        Answer made = post("tokens", "{'name': 'UbiPri <küche>', 'scopes': ['Presence']}");
        String secret = made.text("token");
        call("PUT", "environments/home/users/ana", "{\"level\": 5}", secret).expect(201);

        assertThat(get("events?code=LEVEL_SET&limit=1").text("items.0.actor"))
                .isEqualTo("token " + made.text("id") + " UbiPri <küche>");
        assertThat(get("tokens").body() + get("events").body())
                .contains(made.text("id"))
                .doesNotContain(secret);
        assertThat(call("DELETE", "tokens/" + secret, null).expect(400).body()).doesNotContain(secret);

        delete("tokens/" + made.text("id"));
        assertThat(call("DELETE", "environments/home/users/ana", null, secret).status())
                .isIn(401, 429);
        assertThat(get("environments/home/users/ana").text("level")).isEqualTo("ADMIN");
    }

    @Test
    void aCallThatIsUnderWayWhenItsTokenIsRevokedChangesNothing() throws IOException {
        assertThat(answerOnceRevoked("POST /api/v1/tokens", "{'name': 'successor', 'scopes': ['admin']}"))
                .startsWith("HTTP/1.1 401");
        assertThat(answerOnceRevoked("PUT /api/v1/environments/home/users/eve", "{'level': 5}"))
                .startsWith("HTTP/1.1 401");
        assertThat(answerOnceRevoked("POST /api/v1/devices/any/open", "{'topic': 'a', 'envelope': ''}"))
                .startsWith("HTTP/1.1 401");

        assertThat(get("tokens").body()).doesNotContain("successor");
        call("GET", "environments/home/users/eve", null).expect(404);
    }

    @Test
    void aCallThatIsUnderWayWhenItsTokenExpiresChangesNothing() throws IOException {
        Answer made = post("tokens", "{'name': 'brief', 'scopes': ['admin'], 'ttlSeconds': 4}");
        Consumer<String> expire = token ->
                await().until(() -> call("GET", "me", null, made.text("token")).status() == 401);

        assertThat(answerAfter(expire, made, "PUT /api/v1/environments/home/users/eve", "{'level': 5}"))
                .startsWith("HTTP/1.1 401");
        call("GET", "environments/home/users/eve", null).expect(404);
    }

    @Test
    void aCallThatIsUnderWayCannotActForANewDeviceOfTheSameId() throws IOException {
        put("devices/lock", "{'profile': 'esp32'}");
        put("devices/lamp", "{'profile': 'esp32'}");
        Answer made = post("tokens", "{'name': 'hub', 'scopes': ['device:lock', 'device:lamp']}");
        Consumer<String> replaceLock = token -> {
            delete("devices/lock");
            put("devices/lock", "{'profile': 'esp32'}");
        };

        assertThat(answerAfter(replaceLock, made, "POST /api/v1/devices/lock/open", "{'topic': 'a', 'envelope': ''}"))
                .startsWith("HTTP/1.1 403")
                .contains("the device was deleted during this call");
    }

    private String answerOnceRevoked(String methodAndPath, String json) throws IOException {
        return answerAfter(
                this::delete, post("tokens", "{'name': 'leaked', 'scopes': ['admin']}"), methodAndPath, json);
    }

    /** Sends the body only when the token has been checked, and {@code change} has then been given the token's path. */
    private String answerAfter(Consumer<String> change, Answer made, String methodAndPath, String json)
            throws IOException {
        String token = "tokens/" + made.text("id");
        URI url = URI.create(httpUrl());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            String head = methodAndPath + " HTTP/1.1\r\nHost: " + url.getAuthority() + "\r\nAuthorization: Bearer "
                    + made.text("token") + "\r\nContent-Length: " + json.length() + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(head.getBytes(UTF_8));
            await().until(() -> get(token).at("lastUsedAt") != null);
            change.accept(token);
            socket.getOutputStream().write(json.replace('\'', '"').getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void theTrailTellsTokensOfOneNameApart() {
        String leaked = actAs("my_app!", "RC6-128-GCM");
        String fresh = actAs("my_app!", "RC6-192-GCM");
        actAs("my-app!", "RC6-256-GCM");
        delete("tokens/" + leaked);
        String before = "token " + leaked + " my_app!";
        String after = "token " + fresh + " my_app!";

        assertThat(actorsFoundBy(leaked)).containsOnly(before);
        assertThat(actorsFoundBy("token+" + fresh)).containsOnly(after);
        assertThat(actorsFoundBy("token+" + fresh + "+my_app!")).containsOnly(after);
        assertThat(actorsFoundBy("token+my_app!")).containsOnly(before, after);
        assertThat(actorsFoundBy("token+%25")).isEmpty();
        assertThat(get("policy/versions").each("actor")).contains(before, after);
    }

    @Test
    void anEnrolmentAppCannotTakeOverADevice() {
        String app = token("enrol");
        String profile = "{\"profile\": \"esp32\"}";
        put("devices/lock", "{'profile': 'wemos-d1'}");

        call("PUT", "devices/lamp", profile, app).expect(201);
        call("PUT", "devices/lamp", profile, app).expect(200);
        call("POST", "devices/lamp/credentials", null, token("enrol")).expect(403);
        call("POST", "devices/lamp/credentials", null, app).expect(201);

        call("POST", "devices/lamp/credentials", null, app).expect(403);
        call("POST", "devices/lock/credentials", null, app).expect(403);
        call("PUT", "devices/lock", profile, app).expect(403);
        assertThat(get("devices/lock").text("profile")).isEqualTo("wemos-d1");
    }

    @Test
    void anEnrolmentAppNamesOnlyTheOwnersThatItsTokenWasMadeWith() {
        String owned = "{\"profile\": \"esp32\", \"owner\": \"%s\"}";
        Answer made = post("tokens", "{'name': 'app', 'scopes': ['enrol'], 'owners': ['guest']}");
        String anyone = post("tokens", "{'name': 'app', 'scopes': ['enrol'], 'owners': '*'}")
                .text("token");

        call("PUT", "devices/one", owned.formatted("guest"), token("enrol")).expect(403);
        call("PUT", "devices/one", owned.formatted("boss"), made.text("token")).expect(403);
        call("GET", "devices/one", null).expect(404);
        call("PUT", "devices/one", owned.formatted("guest"), made.text("token")).expect(201);
        call("PUT", "devices/two", owned.formatted("boss"), anyone).expect(201);

        // A channel that lists the user boss would admit a device of that id.
        call("PUT", "devices/boss", owned.formatted("guest"), made.text("token"))
                .expect(403);
        assertThat(get("tokens/" + made.text("id")).at("owners")).isEqualTo(List.of("guest"));
        assertThat(call("GET", "me", null, anyone).at("owners")).isEqualTo("*");
        call("POST", "tokens", "{'name': 'app', 'scopes': ['read'], 'owners': '*'}")
                .expect(400);
        call("POST", "tokens", "{'name': 'app', 'scopes': ['enrol'], 'owners': 'guest'}")
                .expect(400);
    }

    @Test
    void anExpiredTokenIsToldSoHoweverOftenItTries() {
        Answer made = post("tokens", "{'name': 'brief', 'scopes': ['read'], 'ttlSeconds': 1}");
        Instant expiresAt = Instant.parse(made.text("expiresAt"));
        assertThat(expiresAt).isEqualTo(Instant.parse(made.text("createdAt")).plusSeconds(1));

        await().atMost(Duration.ofMinutes(1))
                .until(() -> call("GET", "me", null, made.text("token")).status() != 200);

        String lastUse = get("tokens/" + made.text("id")).text("lastUsedAt");
        for (int attempt = 0; attempt < 15; attempt++) {
            assertThat(call("GET", "me", null, made.text("token")).expect(401).text("detail"))
                    .startsWith("the token expired at " + expiresAt);
        }
        Answer listed = get("tokens/" + made.text("id"));
        assertThat(listed.text("ttlSeconds")).isEqualTo("0");
        assertThat(listed.text("lastUsedAt")).isEqualTo(lastUse);
        assertThat(get("events?code=TOKEN_CREATED&limit=1").text("items.0.detail"))
                .endsWith("until " + expiresAt);
    }

    @Test
    void noTokenOutlivesTheOneThatMadeIt() {
        Answer parent = post("tokens", "{'name': 'parent', 'scopes': ['admin'], 'ttlSeconds': 3600}");
        String secret = parent.text("token");
        String child = "{\"name\": \"child\", \"scopes\": [\"admin\"]%s}";

        assertThat(call("GET", "me", null, secret).text("expiresAt")).isEqualTo(parent.text("expiresAt"));
        assertThat(call("POST", "tokens", child.formatted(""), secret).text("expiresAt"))
                .isEqualTo(parent.text("expiresAt"));
        assertThat(call("POST", "tokens", child.formatted(", \"ttlSeconds\": 60"), secret)
                        .text("ttlSeconds"))
                .isEqualTo("60");
        assertThat(call("POST", "tokens", child.formatted(", \"ttlSeconds\": 3601"), secret)
                        .expect(403)
                        .text("field"))
                .isEqualTo("ttlSeconds");
        assertThat(post("tokens", child.formatted("")).json()).doesNotContainKeys("expiresAt", "ttlSeconds");
        for (String wrong : List.of("0", "-1", "1.5", "1e30", "\"soon\"")) {
            call("POST", "tokens", child.formatted(", \"ttlSeconds\": " + wrong))
                    .expect(400);
        }
    }

    @Test
    void theLastUseShowsAtOnceAndSurvivesARestartWithoutAWriteForEachCall() {
        Answer made = post("tokens", "{'name': 'busy', 'scopes': ['read'], 'ttlSeconds': 3600}");
        String route = "tokens/" + made.text("id");
        assertThat(get(route).json()).containsEntry("lastUsedAt", null);
        double commits = metrics("prisec_store_commit_seconds_count").sum();

        for (int call = 0; call < 100; call++) {
            call("GET", "me", null, made.text("token")).expect(200);
        }
        Instant beforeTheLast = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        call("GET", "me", null, made.text("token")).expect(200);

        assertThat(metrics("prisec_store_commit_seconds_count").sum()).isBetween(commits, commits + 20);
        String lastUse = get(route).text("lastUsedAt");
        assertThat(Instant.parse(lastUse)).isBetween(beforeTheLast, Instant.now());
        assertThat(get("tokens").each("lastUsedAt")).contains(lastUse);
        gateway.restart();
        assertThat(get(route).json())
                .containsEntry("lastUsedAt", lastUse)
                .containsEntry("expiresAt", made.text("expiresAt"));
    }

    @Test
    void slowsWrongTokensAndNotRightOnes() {
        String reader = token("read");

        await().pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofMinutes(1))
                .until(() -> call("GET", "devices", null, "wrong")
                        .headers()
                        .firstValue("Retry-After")
                        .isPresent());

        call("GET", "devices", null, reader).expect(200);
        call("GET", "devices", null, CHOSEN).expect(200);
    }

    /** Makes a token, saves a policy with it, and returns its id. */
    private String actAs(String name, String deniedSuite) {
        Answer made = post("tokens", "{'name': '" + name + "', 'scopes': ['admin']}");
        call("PUT", "policy", "{\"deny\": [\"" + deniedSuite + "\"]}", made.text("token"))
                .expect(200);
        return made.text("id");
    }

    private List<String> actorsFoundBy(String actor) {
        return get("events?actor=" + actor).each("actor");
    }
}
