package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.audit.TrailSite.puttingBack;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.recovery.MasterKeyRotation;
import org.ubipri.prisec.gateway.recovery.OlderDatabaseAcceptance;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKeyFile;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/** Nothing that a gateway or its operator rightly does raises an alarm. */
class IntactTrailTest {
    @TempDir
    Path shelf;

    @ParameterizedTest
    @CsvSource({"H2, PostgreSQL", "PostgreSQL, H2"})
    void throughRollbacksPruningRotationsAndARestore(String engine, String restoredOn) throws IOException {
        Path backup = shelf.resolve("backup");
        TrailSite site = TrailSite.begin(engine, shelf);
        try (site;
                OutputStream out = Files.newOutputStream(backup)) {
            assertThat(site.verdict()).isEqualTo("intact");
            site.record(600);
            assertThatThrownBy(() -> site.database.transact(records -> {
                        records.record(Event.change("UNDONE", "ana", null, null, ""));
                        throw new IllegalStateException("undone");
                    }))
                    .hasMessage("undone");
            site.database.transact(records -> {
                // The limit on a detail cuts this one inside a character.
                records.record(Event.change("LONG", "Zoë \"\\\n\u2028 ", null, null, "x" + "🔑".repeat(2000)));
                return true;
            });
            site.keepNewest(550);
            for (String name : List.of("second-key", "third-key")) {
                rotate(site, name);
                site.record(1);
            }
            assertThat(site.verdict()).isEqualTo("intact");
            site.database.backUp(out);
            site.record(1);
        }

        String url = TrailSite.newDatabase(restoredOn, shelf);
        Restore.run(backup, shelf.resolve("restored"), site.key, url, List.of(site.directory));

        try (TrailSite restored = new TrailSite(shelf.resolve("restored"), url, site.key)) {
            restored.record(1);
            restored.keepNewest(500);
            assertThat(restored.verdict()).isEqualTo("intact");
            assertThat(restored.column("code"))
                    .contains("LONG", "MASTER_KEY_ROTATED", "RESTORED")
                    .doesNotContain("UNDONE");

            restored.edit("UPDATE events SET actor = 'eve' WHERE id = 1000");
            rotate(restored, "fourth-key");
            assertThat(restored.verdict()).as("a rotation mends nothing").isEqualTo("CHANGED 1000");
        }
    }

    @Test
    void afterACrashBeforeTheMarkAndAfterAnOlderDatabaseIsAccepted() throws IOException {
        try (TrailSite site = TrailSite.begin("H2", shelf)) {
            Path mark = site.directory.resolve(DataDirectory.HIGH_WATER_MARK);
            site.record(2);
            site.copy("events", "trail_head", "last_commits");
            byte[] behind = Files.readAllBytes(mark);
            site.record(2);
            site.close();
            Files.write(mark, behind);
            site.start();
            assertThat(site.verdict()).isEqualTo("intact");

            site.close();
            site.edit(puttingBack("events", "trail_head", "last_commits"));
            new OlderDatabaseAcceptance(site.directory, site.url, site.key, false, false).run();
            site.start();

            assertThat(site.verdict()).isEqualTo("intact");
            assertThat(site.column("detail")).anyMatch(detail -> detail.endsWith("the trail had reached event 8"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL"})
    void anUpgradeTagsTheEarlierEventsOnce(String engine) throws Exception {
        String url = TrailSite.newDatabase(engine, shelf);
        MasterKeyFile key = TrailSite.newKey(shelf);
        Flyway.configure().dataSource(url, null, null).target("10").load().migrate();
        try (Connection connection = DriverManager.getConnection(url)) {
            Sql sql = new Sql(connection);
            byte[] check = key.read(Optional.empty()).wrap(KeyMaterial.copyOf(new byte[0]), "master key check");
            sql.update("INSERT INTO master_key VALUES (1, ?)", (Object) check);
            sql.updateEach(
                    "INSERT INTO events (happened_at, type, code, actor, detail) VALUES (?, ?, 'OLD', 'ana', '')",
                    IntStream.rangeClosed(1, 1500)
                            .mapToObj(n -> new Object[] {n, n % 2 == 0 ? "GRANT" : "CHANGE"})
                            .toList());
            sql.update("DELETE FROM events WHERE id < 10 OR MOD(id, 7) = 0");
        }

        try (TrailSite site = new TrailSite(shelf.resolve("data"), url, key)) {
            site.record(1);
            assertThat(site.verdict()).isEqualTo("intact");
            new AuditPruner(site.database, new AuditLimits(Duration.ZERO, 1)).dropOlderThan(1499);
            assertThat(site.column("code")).containsExactly("OLD", "OLD", "TRAIL_CHAINED", "LEVEL_SET", "READ");
            assertThat(site.verdict()).isEqualTo("intact");

            site.edit("DELETE FROM events WHERE id = 1500");
            assertThat(site.verdict()).isEqualTo("REMOVED 1500");

            site.close();
            site.edit("DELETE FROM trail_head; UPDATE events SET chain_tag = NULL");
            try (TrailSite fresh = new TrailSite(shelf.resolve("fresh"), url, key)) {
                assertThat(fresh.verdict()).isNotEqualTo("intact");
                assertThat(fresh.column("code")).containsOnlyOnce("TRAIL_CHAINED", "TRAIL_BROKEN");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL"})
    void whileGatewaysWriteAndPrune(String engine) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (TrailSite one = TrailSite.begin(engine, shelf);
                TrailSite two = engine.equals("H2") ? one : new TrailSite(shelf.resolve("two"), one.url, one.key)) {
            one.record(1100);
            List<Future<?>> work = Stream.of(one, two)
                    .<Future<?>>map(site -> threads.submit(() -> {
                        for (int round = 0; round < 15; round++) {
                            site.record(40);
                            site.keepNewest(1100);
                        }
                    }))
                    .toList();
            do {
                assertThat(List.of(one.verdict(), two.verdict())).containsOnly("intact");
            } while (!work.stream().allMatch(Future::isDone));
            for (Future<?> each : work) {
                each.get();
            }

            assertThat(two.verdict()).isEqualTo("intact");
            assertThat(one.column("id")).hasSize(2200);
        } finally {
            threads.shutdown();
        }
    }

    private void rotate(TrailSite site, String name) {
        MasterKeyFile next = new MasterKeyFile(shelf.resolve(name));
        site.close();
        // PostgreSQL takes a moment to notice that the gateway's connection has gone.
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).contains("stop every one"))
                .until(() -> MasterKeyRotation.run(site.directory, site.url, site.key, next) >= 0);
        site.key = next;
        site.start();
    }
}
