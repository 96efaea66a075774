package org.ubipri.prisec.gateway.storage.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.flywaydb.core.api.MigrationVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.site.Environment;

/** Where the defaults of PostgreSQL and its driver are not what the store needs. */
class PostgresTest {
    private final String url = PostgresServer.shared().newSite();

    @Test
    void theUrlSetsTheTimeoutAndWorkOnWholeTablesHasNone() throws SQLException {
        Postgres tuned = new Postgres(url + "&socketTimeout=90&ApplicationName=north");
        try (Connection usual = new Postgres(url).connect();
                Connection chosen = tuned.connect();
                Connection migrated = tuned.migrate(MigrationVersion.LATEST)) {
            assertThat(usual.getNetworkTimeout()).isEqualTo(60_000);
            assertThat(chosen.getNetworkTimeout()).isEqualTo(90_000);
            assertThat(chosen.getClientInfo("ApplicationName")).isEqualTo("north");
            assertThat(migrated.getNetworkTimeout()).isZero();
        }
    }

    @Test
    void aServerThatCannotWriteIsNotRead() {
        Postgres readOnly = new Postgres(url + "&options=-c%20default_transaction_read_only%3Don");

        assertThatThrownBy(readOnly::checkValue).hasMessageContaining("standby");
    }

    @Test
    void noSiteIsBegunInADatabaseThatCannotHoldEveryTopic() throws SQLException {
        try (Connection connection = new Postgres(url).connect()) {
            new Sql(connection).update("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
        }
        Postgres latin = new Postgres(PostgresServer.shared().url("latin", "prisec"));

        assertThatThrownBy(latin::checkValue).hasMessageContainingAll("LATIN1", "ENCODING 'UTF8'");
    }

    @Test
    void eachFailureToConnectIsNamed() throws Exception {
        PostgresServer server = PostgresServer.shared();
        Map.of(
                        "jdbc:postgresql://127.0.0.1:" + Mosquitto.freePort() + "/postgres",
                        "nothing answers",
                        server.url("absent", "prisec"),
                        "no such database",
                        server.url("postgres", "nobody"),
                        "role \"nobody\" does not exist",
                        server.url("postgres", "prisec") + "&currentSchema=Absent",
                        "no such schema",
                        server.url("postgres", "prisec") + "&sslmode=verify",
                        "sslmode")
                .forEach((wrong, cause) ->
                        assertThatThrownBy(new Postgres(wrong)::checkValue).hasMessageContaining(cause));
    }

    @ParameterizedTest
    @CsvSource({"Prisec, Prisec", "Quoted, %22Quoted%22", "My site.1, My%20site.1", "folded, Folded"})
    void aSiteInASchemaOfAnyNameIsServedLockedBackedUpAndRestored(String schema, String inUrl, @TempDir Path directory)
            throws Exception {
        String site = PostgresServer.shared().url("postgres", "prisec") + "&currentSchema=" + inUrl;
        Path backup = directory.resolve("backup");
        Path first = directory.resolve("first");
        Path second = directory.resolve("second");
        try (Connection connection = new Postgres(url).connect()) {
            Sql sql = new Sql(connection);
            sql.update("CREATE SCHEMA \"" + schema + "\"");
            try (DataDirectory data = DataDirectory.claim(first);
                    Database database = Database.open(data, site, null, new SimpleMeterRegistry());
                    OutputStream out = Files.newOutputStream(backup)) {
                KeyService service = new KeyService(database);
                service.administer(
                        "test", changes -> changes.putEnvironment(new Environment("home", EnvironmentType.PRIVATE)));
                try (AutoCloseable alone = database.followReplicas(service, true)) {
                    assertThatThrownBy(() -> database.followReplicas(service, false))
                            .hasMessageContaining("the same --broker");
                }
                database.backUp(out);
            }
            sql.update("DROP SCHEMA \"" + schema + "\" CASCADE; CREATE SCHEMA \"" + schema + "\"");

            Restore.run(backup, second, new MasterKeyFile(first.resolve(DataDirectory.MASTER_KEY)), site, List.of());

            assertThat(sql.list("SELECT id FROM \"" + schema + "\".environments", row -> row.text("id")))
                    .containsExactly("home");
            assertThat(sql.list(
                            "SELECT collation_name FROM information_schema.columns"
                                    + " WHERE table_schema = ? AND table_name = 'environments' AND column_name = 'id'",
                            row -> row.text("collation_name"),
                            schema))
                    .containsExactly("C");
        }
    }

    @Test
    void aViewInTheSchemaIsNotBackedUp() throws SQLException {
        try (Connection connection = new Postgres(url).connect()) {
            Sql sql = new Sql(connection);
            sql.update("CREATE TABLE ours (id INT)");
            sql.update("CREATE VIEW theirs AS SELECT 1 AS id");

            assertThat(Engine.tablesOf(connection)).containsExactly("ours");
        }
    }

    @Test
    void compactingReplacesThePlannersSamplesOfOldValues() throws SQLException {
        Postgres postgres = new Postgres(url);
        try (Connection connection = postgres.connect()) {
            Sql sql = new Sql(connection);
            sql.update("CREATE TABLE wrappings AS SELECT 'old' || n AS wrapped FROM generate_series(1, 2) n");
            sql.update("ANALYZE wrappings");
            sql.update("UPDATE wrappings SET wrapped = replace(wrapped, 'old', 'new')");
            assertThat(samples(sql)).containsExactly("{old1,old2}");

            postgres.dropDeletedBytes(connection);

            assertThat(samples(sql)).containsExactly("{new1,new2}");
        }
    }

    @Test
    void aGatewayWithItsOwnBrokerSharesItsDatabaseWithNoOther(@TempDir Path directory) throws Exception {
        try (DataDirectory data = DataDirectory.claim(directory);
                Database database = Database.open(data, url, null, new SimpleMeterRegistry())) {
            KeyService service = new KeyService(database);
            try (AutoCloseable one = database.followReplicas(service, false);
                    AutoCloseable other = database.followReplicas(service, false)) {
                assertThatThrownBy(() -> database.followReplicas(service, true))
                        .hasMessageContaining("the same --broker");
            }

            database.followReplicas(service, true).close();
        }
    }

    private static List<String> samples(Sql sql) {
        return sql.list(
                "SELECT histogram_bounds::text AS samples FROM pg_stats WHERE schemaname = CURRENT_SCHEMA",
                row -> row.text("samples"));
    }
}
