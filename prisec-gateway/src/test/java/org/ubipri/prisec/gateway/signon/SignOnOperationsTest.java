package org.ubipri.prisec.gateway.signon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.signon.ScriptedProvider.finish;
import static org.ubipri.prisec.gateway.signon.ScriptedProvider.start;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.testing.Answer;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** Sign-on and expiring tokens through outages, replicas, restores and changes of settings. */
@Tag("slow")
class SignOnOperationsTest {
    private final ScriptedProvider provider = new ScriptedProvider();
    private final Map<String, String> settings = provider.settings();

    @TempDir
    Path directory;

    @AfterEach
    void stopProvider() {
        provider.close();
    }

    @Test
    void theGatewayOutlastsItsProviderAndFollowsItsKeys() {
        provider.down = true;
        try (TestGateway gateway = TestGateway.start(settings)) {
            me(gateway, gateway.token("read")).expect(200);
            for (int attempt = 0; attempt < 5; attempt++) {
                assertThat(me(gateway, provider.jwt()).expect(503).text("detail"))
                        .contains("does not answer");
            }
            start(gateway).expect(503);

            provider.down = false;
            provider.discovery.put("issuer", provider.issuer() + "/");
            eventually(() -> start(gateway).body().contains("must be exactly that"));
            provider.discovery.put("issuer", provider.issuer());
            Object address = provider.discovery.put("authorization_endpoint", "javascript:alert(1)");
            eventually(() -> start(gateway).body().contains("is not an https:// address"));
            provider.discovery.put("authorization_endpoint", address);
            eventually(() -> me(gateway, provider.jwt()).status() == 200);

            String underTheOldKey = provider.jwt();
            provider.key = ScriptedProvider.newKey();
            eventually(() -> me(gateway, provider.jwt()).status() == 200);
            assertThat(me(gateway, underTheOldKey).status()).isIn(401, 429);

            String session = provider.signOn(gateway);
            Map<String, Object> halfway = provider.visitFrom(gateway);
            provider.down = true;
            finish(gateway, halfway).expect(503);
            me(gateway, session).expect(200);
        }
    }

    @Test
    void aProviderThatHangsHoldsUpNoToken() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            settings.put("prisec.oidc.issuer", "http://127.0.0.1:" + silent.getLocalPort());
            try (TestGateway gateway = TestGateway.start(settings)) {
                CompletableFuture<Answer> waiting = CompletableFuture.supplyAsync(() -> me(gateway, provider.jwt()));
                try (Socket unanswered = silent.accept()) {
                    me(gateway, gateway.token("read")).expect(200);

                    assertThat(waiting.join().expect(503).text("detail")).contains("does not answer");
                }
            }
        }
    }

    @Test
    void wrongJwtsAndCodesAreThrottledAndRightOnesAreNot() {
        settings.put("prisec.limits.failed-logins", "1");
        try (TestGateway gateway = TestGateway.start(settings)) {
            me(gateway, provider.jwt("realm_access", null)).expect(403);
            assertThat(gateway.get("events?code=LOGIN_FAILED").text("items.0.detail"))
                    .matches("from 127.0.0.1 as person [0-9a-f]{16} ana");
            Map<String, Object> used = provider.visitFrom(gateway);
            finish(gateway, used).expect(201);

            eventually(() -> me(gateway, provider.jwt("aud", "other")).status() == 429);
            eventually(() -> finish(gateway, used).status() == 429);

            me(gateway, provider.jwt()).expect(200);
            me(gateway, provider.signOn(gateway)).expect(200);
        }
    }

    @Test
    void twoReplicasShareSignOnsSessionsAndLastUses() throws Exception {
        Path key = Files.writeString(
                directory.resolve("key"), KeyMaterial.random(256).exposeHex());
        try (Mosquitto broker = Mosquitto.start()) {
            settings.putAll(Map.of(
                    "prisec.database", PostgresServer.shared().newSite(),
                    "prisec.broker", broker.url(),
                    "prisec.master-key", key.toString()));
            try (TestGateway one = TestGateway.start(settings);
                    TestGateway two = TestGateway.start(settings)) {
                String session =
                        finish(two, provider.visitFrom(one)).expect(201).text("token");
                me(one, session).expect(200);
                one.call("DELETE", "/console/session", null, session).expect(204);
                me(two, session).expect(401);

                Answer made = one.post("tokens", "{'name': 'app', 'scopes': ['read'], 'ttlSeconds': 600}");
                String route = "tokens/" + made.text("id");
                assertThat(me(two, made.text("token")).text("expiresAt")).isEqualTo(made.text("expiresAt"));
                eventually(() -> one.get(route).text("lastUsedAt") != null);

                // The gateway with the earlier use saves last.
                me(one, made.text("token")).expect(200);
                me(two, made.text("token")).expect(200);
                String latest = two.get(route).text("lastUsedAt");
                two.restart();
                one.restart();
                assertThat(one.get(route).text("lastUsedAt")).isEqualTo(latest);
            }
        }
    }

    @Test
    void aRestoreKeepsLifetimesAndSignOutsAndNewSettingsEndSessions() throws Exception {
        Path backup = directory.resolve("backup");
        Path data = directory.resolve("data");
        String stays;
        String leaves;
        Answer stored;
        try (TestGateway gateway = TestGateway.start(settings)) {
            stays = provider.signOn(gateway);
            leaves = provider.signOn(gateway);
            Answer made = gateway.post("tokens", "{'name': 'app', 'scopes': ['read'], 'ttlSeconds': 600}");
            me(gateway, made.text("token")).expect(200);
            gateway.restart();
            stored = gateway.get("tokens/" + made.text("id"));
            gateway.backUp(backup);
            gateway.call("DELETE", "/console/session", null, leaves).expect(204);
            gateway.stop();
            Path key = Files.copy(gateway.directory().resolve("master-key"), directory.resolve("key"));
            Restore.run(backup, data, new MasterKeyFile(key), null, List.of(gateway.directory()));
            settings.putAll(Map.of("prisec.data", data.toString(), "prisec.master-key", key.toString()));
        }
        try (TestGateway gateway = TestGateway.start(settings)) {
            Answer restored = gateway.get("tokens/" + stored.text("id"));
            assertThat(restored.text("expiresAt")).isNotNull().isEqualTo(stored.text("expiresAt"));
            assertThat(restored.text("lastUsedAt")).isNotNull().isEqualTo(stored.text("lastUsedAt"));
            me(gateway, stays).expect(200);
            me(gateway, leaves).expect(401);
        }
        settings.put("prisec.oidc.groups.admin", "owners");
        try (TestGateway gateway = TestGateway.start(settings)) {
            assertThat(me(gateway, stays).expect(401).text("detail")).contains("settings have changed");
        }
        settings.keySet().removeIf(name -> name.startsWith("prisec.oidc."));
        try (TestGateway gateway = TestGateway.start(settings)) {
            me(gateway, stays).expect(401);
            me(gateway, provider.jwt()).expect(401);
            start(gateway).expect(404);
        }
    }

    @Test
    void anExpiredSessionSaysSoAndIsThenDeleted() {
        settings.put("prisec.oidc.session-minutes", "1");
        try (TestGateway gateway = TestGateway.start(settings)) {
            String session = provider.signOn(gateway);
            gateway.post("tokens", "{'name': 'brief', 'scopes': ['read'], 'ttlSeconds': 1}");

            eventually(() -> me(gateway, session).status() != 200);

            assertThat(me(gateway, session).expect(401).text("detail")).startsWith("the session expired at");
            gateway.restart();
            eventually(() -> gateway.get("tokens").each("name").equals(List.of("brief")));
        }
    }

    private static Answer me(TestGateway gateway, String token) {
        return gateway.call("GET", "me", null, token);
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2)).until(condition);
    }
}
