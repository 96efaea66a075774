package org.ubipri.prisec.gateway.storage.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.suite.Suite;

class MigrationTest {
    @Test
    void theFirstSchemaWithADeviceInItMigrates(@TempDir Path directory) throws Exception {
        String url = "jdbc:h2:file:" + directory.resolve("prisec");
        Flyway.configure().dataSource(url, "", "").target("1").load().migrate();
        try (Connection old = java.sql.DriverManager.getConnection(url)) {
            new Sql(old)
                    .update(
                            "INSERT INTO devices (id, owner, profile, suites) VALUES ('lock', 'ana', '\"esp32\"', '1')");
        }

        Device before = new Device("lock", DeviceProfile.builtIn("esp32"), "ana", Set.of(Suite.AES_128_GCM), null);
        Device after = new Device("lock", before.profile(), "ana", before.suites(), "home/lock");
        try (DataDirectory data = DataDirectory.claim(directory);
                Database database = Database.open(data, null, null, new SimpleMeterRegistry())) {
            List<Device> read = database.transact(records -> {
                Device migrated = records.device("lock").orElseThrow();
                records.putDevice(after);
                return List.of(migrated, records.device("lock").orElseThrow());
            });
            assertThat(read).containsExactly(before, after);
        }
    }
}
