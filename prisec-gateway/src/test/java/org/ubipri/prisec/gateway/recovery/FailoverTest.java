package org.ubipri.prisec.gateway.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.rollback.OlderDatabaseException;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.selection.DeviceProfile;

/** The stores of several gateways, through the promotion of a real asynchronous standby. */
class FailoverTest {
    private final PostgresServer primary = PostgresServer.shared();
    private final String onPrimary = primary.newSite();

    @TempDir
    Path shelf;

    private PostgresServer standby;
    private String url;
    private MasterKeyFile masterKey;
    private boolean failedOver;

    private final class Replica implements AutoCloseable {
        final DataDirectory data;
        final Database database;

        Replica(String name) {
            data = DataDirectory.claim(shelf.resolve(name));
            try {
                database = Database.open(data, url, masterKey, new SimpleMeterRegistry());
            } catch (StoreException e) {
                data.close();
                throw e;
            }
        }

        <T> T administer(Function<Site, T> work) {
            return new KeyService(database).administer("test", work);
        }

        void enrol(String id) {
            administer(site -> {
                site.putDevice(new Device(id, DeviceProfile.builtIn("esp32"), null, null, null));
                return site.credentials().issue(id);
            });
        }

        boolean serves(String id) {
            return administer(site -> site.records().linkOf(id).isPresent());
        }

        /** The first call after a failover only finds its connection gone. */
        void reconnect() {
            assertThat(database.isUp()).isFalse();
        }

        @Override
        public void close() {
            database.close();
            data.close();
        }
    }

    @BeforeEach
    void startAStandby() throws IOException {
        masterKey = new MasterKeyFile(Files.writeString(shelf.resolve("key"), "5a".repeat(32)));
        standby = primary.standby();
        url = onPrimary.replace("/postgres?", ",127.0.0.1:" + standby.port() + "/postgres?");
    }

    @AfterEach
    void bringThePrimaryBack() {
        standby.close();
        if (failedOver) {
            primary.start();
        }
    }

    @Test
    void aReplicaThatSawNothingCannotHideTheLossAndStopsOnceItIsKnown() throws SQLException {
        try (Replica unaware = new Replica("unaware")) {
            try (Replica revoker = new Replica("revoker");
                    Replica witness = new Replica("witness")) {
                revoker.enrol("lamp");
                assertThat(unaware.serves("lamp")).isTrue();
                letTheStandbyFallBehind();
                revoker.administer(site -> site.credentials().revoke("lamp"));
                assertThat(witness.serves("lamp")).isFalse();
                failOver();

                unaware.reconnect();
                for (int n = 0; n < 10; n++) {
                    unaware.enrol("later-" + n);
                }

                witness.reconnect();
                revoker.reconnect();
                for (Replica replica : new Replica[] {witness, unaware, revoker}) {
                    assertThatThrownBy(() -> replica.serves("lamp"))
                            .hasMessageContaining("older")
                            .hasMessageNotContaining(shelf.toString());
                    assertThatThrownBy(() -> replica.database.browse(Counters.TIME::get))
                            .hasMessageContaining("older");
                    assertThat(replica.database.isUp()).isFalse();
                }
            }
            assertThatThrownBy(() -> new Replica("new")).hasMessageContaining("older than what another gateway");

            assertThat(accept("revoker").revokedAgain()).containsExactly("the credentials of lamp");

            assertThat(unaware.serves("lamp")).isFalse();
            assertThatThrownBy(() -> new Replica("witness")).isInstanceOf(OlderDatabaseException.class);
            assertThat(unaware.serves("later-9"))
                    .as("a directory that has not been accepted yet stops nobody else")
                    .isTrue();
            accept("witness");
            new Replica("witness").close();
            new Replica("revoker").close();
        }
    }

    @Test
    void aGatewayThatStartsAfterThePromotionIsToldTheCommandWithoutThePassword() throws SQLException {
        try (Replica gateway = new Replica("one")) {
            gateway.enrol("lamp");
            letTheStandbyFallBehind();
            gateway.administer(site -> site.credentials().revoke("lamp"));
        }
        failOver();

        assertThatThrownBy(() -> new Replica("one"))
                .hasMessageContainingAll("older", "prisec accept-older-database", "--database '" + url + "'");
        url += "&password=sesame";
        assertThatThrownBy(() -> new Replica("one"))
                .hasMessageContaining("--database URL")
                .hasMessageNotContaining("sesame");
    }

    /** From here on. */
    private void letTheStandbyFallBehind() throws SQLException {
        Map<Long, Long> wanted = lastCommitsAt(onPrimary);
        String onStandby = onPrimary.replace(":" + primary.port(), ":" + standby.port());
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> lastCommitsAt(onStandby).equals(wanted));
        standby.crash();
    }

    private void failOver() {
        primary.crash();
        failedOver = true;
        standby.start();
        standby.promote();
    }

    private Recovery accept(String name) {
        return new OlderDatabaseAcceptance(shelf.resolve(name), url, masterKey, false, false).run();
    }

    private static Map<Long, Long> lastCommitsAt(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url)) {
            return RollbackGuard.lastCommits(new Sql(connection));
        }
    }
}
