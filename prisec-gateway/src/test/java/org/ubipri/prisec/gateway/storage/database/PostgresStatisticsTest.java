package org.ubipri.prisec.gateway.storage.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.storage.database.TwoWings.Replica;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.selection.DeviceProfile;

class PostgresStatisticsTest {
    private static final String PAGES_READ = "SELECT SUM(pg_stat_get_xact_blocks_fetched(indexrelid)) FROM pg_index"
            + " WHERE indrelid = 'devices'::regclass";

    @Test
    void aLargeTransactionGoesOnUsingTheRightIndexAfterAVacuumHasFoundItsTableEmpty(@TempDir Path directory)
            throws Exception {
        try (TwoWings wings = new TwoWings(directory, PostgresServer.shared().newSite())) {
            Replica gateway = wings.start();

            long pagesForEach = gateway.service().administer("test", site -> {
                addDevices(site, 0, 100);
                gateway.database().browse(autovacuum -> autovacuum.update("ANALYZE devices"));
                addDevices(site, 100, 5000);
                long before = Sql.of(site.records()).number(PAGES_READ);
                addDevices(site, 5000, 5100);
                return (Sql.of(site.records()).number(PAGES_READ) - before) / 100;
            });

            assertThat(pagesForEach).isBetween(2L, 15L);
        }
    }

    private static void addDevices(Site site, int from, int to) {
        for (int i = from; i < to; i++) {
            site.putDevice(new Device("meter-" + i, DeviceProfile.builtIn("esp32"), null, null, null));
        }
    }
}
