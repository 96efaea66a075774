package org.ubipri.prisec.gateway.storage.masterkey;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.engine.Engines;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.TestGateway;
import org.ubipri.prisec.gateway.tokens.FirstToken;
import org.ubipri.prisec.mqtt.PrisecMqtt;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.text.Fields;

class SecretsTest {
    @Test
    void noFileHoldsAClearKeyPasswordOrToken() throws IOException {
        try (TestGateway gateway = TestGateway.start()) {
            gateway.put("environments/home", "{'type': 'PRIVATE'}");
            gateway.openChannel("all", "home", "home/#", "state");
            String credentials = gateway.enrol("a-name-to-find", "esp32", "home", "BASIC");
            String token = gateway.token("read").substring("prisec_".length());
            try (PrisecClient client = PrisecMqtt.connect(gateway.mqttUrl(), Credentials.parse(credentials))) {
                client.publishRetained("home/t", "a payload to hide".getBytes(UTF_8));
            }
            gateway.stop();
            Path directory = gateway.directory();
            String database = Files.readString(directory.resolve("prisec.mv.db"), ISO_8859_1);
            Fields link = Fields.parse(credentials);

            assertThat(database.contains("a-name-to-find"))
                    .as("rows can be found in the file")
                    .isTrue();
            List<String> secrets = new ArrayList<>(List.of("a payload to hide"));
            for (String hex : List.of(
                    link.text("upKey"),
                    link.text("downKey"),
                    link.text("mqttPassword"),
                    token,
                    gateway.adminToken().substring("prisec_".length()),
                    Files.readString(directory.resolve("master-key")).strip(),
                    firstKey(directory))) {
                secrets.addAll(List.of(hex, new String(HexFormat.of().parseHex(hex), ISO_8859_1)));
            }
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    if (!file.endsWith("master-key") && !file.endsWith("admin-token")) {
                        String content = Files.readString(file, ISO_8859_1);
                        assertThat(secrets).as(file.toString()).noneMatch(content::contains);
                    }
                }
            }
        }
    }

    @Test
    void aWrappedKeyOpensOnlyUnchangedInItsPlaceUnderItsMasterKey() {
        MasterKey master = new MasterKey(KeyMaterial.random(256));
        KeyMaterial key = KeyMaterial.random(128);
        byte[] wrapped = master.wrap(key, "here");

        assertThat(master.unwrap(wrapped, "here")).isEqualTo(key);
        assertThat(master.wrap(key, "here")).isNotEqualTo(wrapped);
        assertThatThrownBy(() -> master.unwrap(wrapped, "there")).hasMessageContaining("altered or moved");
        assertThatThrownBy(() -> new MasterKey(KeyMaterial.random(256)).unwrap(wrapped, "here"))
                .isInstanceOf(StoreException.class);
        for (int i = 0; i < wrapped.length; i++) {
            byte[] changed = wrapped.clone();
            changed[i] ^= 1;
            assertThatThrownBy(() -> master.unwrap(changed, "here")).isInstanceOf(StoreException.class);
        }
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void onlyTheOwnerCanOpenTheFiles(@TempDir Path parent) throws IOException {
        Path directory = parent.resolve("data");
        try (DataDirectory data = DataDirectory.claim(directory)) {
            Database.open(data, null, null, new SimpleMeterRegistry()).close();
            FirstToken.keptIn(data);
        }

        for (String name : List.of(".", "master-key", "admin-token", "prisec.mv.db")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(name))))
                    .as(name)
                    .endsWith("------");
        }
    }

    private static String firstKey(Path directory) {
        try (DataDirectory data = DataDirectory.claim(directory);
                Database database = Database.open(data, null, null, new SimpleMeterRegistry())) {
            return database.transact(records ->
                    records.secretsOf(records.key(1).orElseThrow()).key().exposeHex());
        }
    }

    @Test
    void rotationKnowsEveryColumnOfBytesThatIsWrapped(@TempDir Path directory) throws Exception {
        List<String> inTheClear = List.of(
                "master_key.check_value",
                "events.chain_tag",
                "trail_head.state",
                "trail_head.mac",
                "links.password_hash",
                "tokens.hash",
                "enrolments.code_hash",
                "unpublished_reports.envelope",
                "unpublished_reports.frame",
                "runs.missing",
                "pending_seals.seals",
                "opened_counters.missing",
                "oscore_contexts.master_salt");
        try (DataDirectory data = DataDirectory.claim(directory);
                Database database = Database.open(data, null, null, new SimpleMeterRegistry());
                Connection connection = Engines.of(data, null).connect()) {
            assertThat(new Sql(connection)
                            .list(
                                    "SELECT table_name || '.' || column_name AS name FROM information_schema.columns"
                                            + " WHERE table_schema = CURRENT_SCHEMA AND data_type LIKE 'BINARY%'",
                                    row -> row.text("name").toLowerCase(Locale.ROOT)))
                    .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                    inTheClear.stream(),
                                    Stream.of(WrappedColumn.values()).map(key -> key.table + "." + key.column))
                            .toList());
        }
    }
}
