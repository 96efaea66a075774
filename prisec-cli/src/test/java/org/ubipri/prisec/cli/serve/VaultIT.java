package org.ubipri.prisec.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cli.testing.ServeProcess;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** Gateways whose master key is only in the memory of a real Vault. */
@Tag("slow")
class VaultIT {
    private static final String FETCH = "vault kv get -mount=secret -field=%s prisec";

    private final String first = KeyMaterial.random(256).exposeHex();
    private final String second = KeyMaterial.random(256).exposeHex();
    private final Map<String, String> variables = new HashMap<>();

    @TempDir
    Path home;

    private Process vault;

    @BeforeEach
    void storeTheKeysInVault() throws IOException {
        String program = Mosquitto.program("vault").toString();
        String address = "127.0.0.1:" + Mosquitto.freePort();
        variables.putAll(Map.of("VAULT_ADDR", "http://" + address, "VAULT_TOKEN", "root", "HOME", home.toString()));
        variables.putAll(Map.of("CHECKPOINT_DISABLE", "1", "VAULT_MAX_RETRIES", "0", "no_proxy", "127.0.0.1"));
        vault = start(
                "vault.log",
                program,
                "server",
                "-dev",
                "-dev-no-store-token",
                "-dev-root-token-id=root",
                "-dev-listen-address=" + address);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> start(
                                        "put.log",
                                        program,
                                        "kv",
                                        "put",
                                        "-mount=secret",
                                        "prisec",
                                        "first=" + first,
                                        "second=" + second)
                                .waitFor()
                        == 0);
        variables.put("PRISEC_MASTER_KEY_COMMAND", FETCH.formatted("first"));
    }

    @AfterEach
    void stopVault() {
        if (vault != null) {
            vault.destroyForcibly().onExit().join();
        }
    }

    @Test
    void replicasRestoresAndRotationsNeedNoKeyFile() throws Exception {
        Path backup = home.resolve("site.backup");
        variables.put("PRISEC_DATABASE", PostgresServer.shared().newSite());
        try (Mosquitto broker = Mosquitto.start();
                ServeProcess one = serve("one", "--broker", broker.url());
                ServeProcess two = serve("two", "--broker", broker.url())) {
            one.enrol("lamp", "esp32");
            two.enrol("lock", "esp32");
            one.kill();
            two.backUp(backup);
            assertThat(two.get("events/verify").json()).isEqualTo(Map.of("intact", true));
        }

        variables.remove("PRISEC_DATABASE");
        prisec(0, "restore", "site.backup", "--data", "restored/data", "--old-data", "two/data");
        prisec(0, "accept-older-database", "--data", "restored/data", "--force");
        assertThat(prisec(0, "rotate-master-key", "--data", "restored/data", "--to-command", FETCH.formatted("second")))
                .contains("4 keys are now wrapped");
        assertThat(prisec(1, "accept-older-database", "--data", "restored/data"))
                .contains("not the one", "set by PRISEC_MASTER_KEY_COMMAND");
        variables.remove("PRISEC_MASTER_KEY_COMMAND");
        try (ServeProcess restored = serve("restored", "--master-key-command", FETCH.formatted("second"))) {
            stopVault();
            restored.enrol("camera", "esp32");
            assertThat(restored.get("devices").each("id")).containsExactly("camera", "lamp", "lock");
            assertThat(restored.get("events/verify").json()).isEqualTo(Map.of("intact", true));
        }

        assertThat(prisec(
                        1,
                        "serve",
                        "--data",
                        "new",
                        "--master-key-command",
                        FETCH.formatted("second"),
                        "--http-port",
                        "0",
                        "--coap-port",
                        "0",
                        "--mqtt-port",
                        "0"))
                .contains("--master-key-command exited with status 2");
        assertThat(home.resolve("new").toFile().list()).containsExactly("lock");
        assertThat(KeyFiles.holding(first, home)).isEmpty();
        assertThat(KeyFiles.holding(second, home)).isEmpty();
    }

    private ServeProcess serve(String name, String... options) throws IOException {
        return new ServeProcess(Files.createDirectories(home.resolve(name)), variables, options);
    }

    /** Returns what it printed, which stays in a file that is searched too. */
    private String prisec(int status, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Path.of("target", "prisec.jar").toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        String log = UUID.randomUUID() + ".log";
        int exited = start(log, command.toArray(String[]::new)).waitFor();
        String printed = Files.readString(home.resolve(log));
        assertThat(exited).as(printed).isEqualTo(status);
        return printed;
    }

    private Process start(String log, String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(log).toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("PRISEC_") || name.startsWith("VAULT_"));
        builder.environment().putAll(variables);
        return builder.start();
    }
}
