package org.ubipri.prisec.gateway.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.testing.TestGateway;

class RestoredSiteTest {
    @Test
    void aBackupKeepsEmptyListsStandingLevelsOwnersAndWhatEachFileHad(@TempDir Path directory) throws IOException {
        Path backup = Files.createFile(directory.resolve("backup"));
        Path key = directory.resolve("key");
        Path data = directory.resolve("data");
        try (TestGateway gateway = TestGateway.start()) {
            gateway.post("site", """
                    name: home
                    environments: {home: {type: private, users: {ana: admin}}}
                    devices: {lock: {profile: esp32}}
                    channels: {door: {environment: home, topic: door, kind: state, write: 2, read: 2, readers: [lock]}}
                    """);
            gateway.delete("devices/lock");
            gateway.put("environments/home/users/ana", "{'level': 'GUEST', 'ttlSeconds': 600}");
            gateway.post("tokens", "{'name': 'app', 'scopes': ['enrol'], 'owners': ['bo']}");
            gateway.backUp(backup);
            Files.copy(gateway.directory().resolve("master-key"), key);
        }

        Restore.run(backup, data, new MasterKeyFile(key), null, List.of());

        try (TestGateway gateway =
                TestGateway.start(Map.of("prisec.data", data.toString(), "prisec.master-key", key.toString()))) {
            assertThat(gateway.get("channels/door").at("readers")).isEqualTo(List.of());
            assertThat(gateway.get("environments/home/users/ana").text("afterwards.level"))
                    .isEqualTo("ADMIN");
            assertThat(gateway.get("tokens").at("items.0.owners")).isEqualTo(List.of("bo"));
            assertThat(gateway.call("POST", "site", "name: home").expect(409).text("detail"))
                    .contains("environment home, channel door, level user ana in home;");
        }
    }
}
