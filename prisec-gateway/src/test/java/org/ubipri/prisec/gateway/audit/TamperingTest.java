package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.audit.TrailSite.puttingBack;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.recovery.Restore;
import org.ubipri.prisec.keys.spi.store.Event;

/** What someone can try who can write to the database, but lacks the master key. */
class TamperingTest {
    private static final String COLUMNS =
            "happened_at, type, code, actor, device, channel, key_id, suite, detail, chain_tag";

    @TempDir
    Path shelf;

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL"})
    void everyEditOfTheRowsNamesItsFirstEvent(String engine) throws IOException {
        Map<String, String> verdicts = new LinkedHashMap<>();
        Stream.of(
                        "happened_at = happened_at - 1",
                        "type = 'REFUSAL'",
                        "type = 'no such type'",
                        "code = 'WRITE'",
                        "actor = 'time'",
                        "device = 'lamp'",
                        "device = NULL",
                        "channel = ''",
                        "device = 'lockd', channel = 'oor'",
                        "key_id = 5",
                        "key_id = NULL",
                        "suite = 999",
                        "detail = ' '",
                        "chain_tag = NULL",
                        "chain_tag = SUBSTRING(chain_tag FROM 1 FOR 48)",
                        "chain_tag = (SELECT chain_tag FROM events WHERE id = 8)")
                .forEach(change -> verdicts.put("UPDATE events SET " + change + " WHERE id = 6", "CHANGED 6"));
        verdicts.put("UPDATE events SET id = 99 WHERE id = 6", "REMOVED 6");
        verdicts.put("DELETE FROM events WHERE id IN (4, 6);" + copying("10 - id", "id IN (4, 6)"), "CHANGED 4");
        verdicts.put(copying("13", "id = 11"), "INSERTED 13");
        verdicts.put(copying(Long.MAX_VALUE + "", "id = 11"), "INSERTED " + Long.MAX_VALUE);
        verdicts.put(copying("-5", "id = 1"), "CHANGED -5");
        verdicts.put("DELETE FROM events WHERE id = 7", "REMOVED 7");
        verdicts.put("DELETE FROM events WHERE id BETWEEN 3 AND 9", "REMOVED 3");
        verdicts.put("DELETE FROM events WHERE id < 5", "REMOVED 1");
        verdicts.put("DELETE FROM events WHERE id > 8", "REMOVED 9");
        verdicts.put("DELETE FROM events WHERE type = 'GRANT'", "REMOVED 2");
        verdicts.put("DELETE FROM events", "REMOVED 1");
        verdicts.put("UPDATE events SET chain_tag = NULL", "CHANGED 1");
        try (TrailSite site = TrailSite.begin(engine, shelf)) {
            site.record(6);
            site.copy("events");
            assertThat(site.database.<List<String>>browse(
                            sql -> sql.texts("SELECT LOWER(column_name) FROM information_schema.columns"
                                    + " WHERE table_schema = CURRENT_SCHEMA AND LOWER(table_name) = 'events'")))
                    .as("a new column needs a place under the tag, and a case here")
                    .containsExactlyInAnyOrder(("id, " + COLUMNS).split(", "));

            verdicts.forEach((edit, verdict) -> {
                site.edit(edit);
                assertThat(site.verdict()).as(edit).isEqualTo(verdict);
                site.edit(puttingBack("events"));
            });
            assertThat(site.verdict()).isEqualTo("intact");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL"})
    void anOlderHeadIsFoundOutAndLaterEventsDoNotCoverItUp(String engine) throws IOException {
        try (TrailSite site = TrailSite.begin(engine, shelf)) {
            site.record(2);
            site.copy("events", "trail_head");
            site.record(2);

            site.editWhileStopped(puttingBack("events", "trail_head"));
            site.record(3);

            assertThat(site.verdict()).isEqualTo("REMOVED 5");
            assertThat(site.verdictFrom(9)).isEqualTo("RECORDED 9");
            assertThat(site.verdictFrom(10)).isEqualTo("intact");
            site.keepNewest(1);
            assertThat(site.verdict()).isEqualTo("RECORDED 9");
        }
    }

    @Test
    void aReplicaThatBuildsOnAnOlderHeadIsFoundOutByTheOneThatSawTheNewer() throws IOException {
        try (TrailSite witness = TrailSite.begin("PostgreSQL", shelf)) {
            witness.record(2);
            witness.copy("events", "trail_head");
            witness.record(2);
            witness.edit(puttingBack("events", "trail_head"));
            try (TrailSite fresh = new TrailSite(shelf.resolve("fresh"), witness.url, witness.key)) {
                fresh.record(3);

                assertThat(witness.verdict()).isEqualTo("RECORDED 11");
                assertThat(fresh.verdict()).isEqualTo("RECORDED 11");
            }
        }
    }

    @Test
    void strippedEventsDoNotPassForAnUpgradeEvenAtAGatewayThatHasNoMark() throws IOException {
        TrailSite site = TrailSite.begin("H2", shelf);
        site.record(2);
        site.close();
        String stripping = "DELETE FROM trail_head; UPDATE events SET chain_tag = NULL, actor = 'eve';";

        for (String edit : List.of(stripping, stripping + "DELETE FROM master_key")) {
            site.edit(edit);
            try (TrailSite fresh = new TrailSite(Files.createTempDirectory(shelf, "data"), site.url, site.key)) {
                assertThat(fresh.verdict()).isEqualTo("CHANGED 1");
            }
        }
    }

    @Test
    void aHeadThatIsAlteredOrRemovedIsRecorded() throws IOException {
        try (TrailSite site = TrailSite.begin("H2", shelf)) {
            site.record(2);

            site.editWhileStopped("UPDATE trail_head SET mac = state");
            assertThat(site.verdict()).isEqualTo("RECORDED 5");

            site.editWhileStopped("DELETE FROM trail_head; DELETE FROM events WHERE id > 3");
            assertThat(site.verdict()).isEqualTo("REMOVED 4");
            assertThat(site.verdictFrom(6)).isEqualTo("RECORDED 6");
        }
    }

    @Test
    void aForgedRowAtTheNextIdDoesNotStopTheGateway() throws IOException {
        try (TrailSite site = TrailSite.begin("H2", shelf)) {
            site.record(2);
            site.copy("events");

            site.editWhileStopped(copying("id + 4", "id <> 3"));
            site.record(2);

            assertThat(site.verdict()).isEqualTo("CHANGED 5");
            assertThat(site.verdictFrom(9)).isEqualTo("intact");
        }
    }

    @Test
    void pruningCannotBeMadeToDropAnEventOrToHideAnEdit() throws IOException {
        try (TrailSite site = TrailSite.begin("H2", shelf)) {
            site.record(6);
            site.copy("events");
            site.edit("UPDATE events SET happened_at = 0 WHERE id < 4;" + copying("id + 100", "1 = 1"));
            site.keepNewest(6);
            assertThat(site.column("id")).hasSize(24);
            assertThat(site.verdict()).isEqualTo("CHANGED 1");

            site.edit(puttingBack("events"));
            site.keepNewest(5);
            site.edit(copying("id", "id = 2"));
            assertThat(site.verdict()).as("a pruned event is back").isEqualTo("INSERTED 2");

            site.edit("DELETE FROM events WHERE id <= 3");
            assertThat(site.verdict()).as("the oldest is gone").isEqualTo("REMOVED 3");
            site.keepNewest(2);
            assertThat(site.verdict()).isEqualTo("RECORDED 13");

            site.edit("UPDATE events SET actor = 'eve' WHERE id = 12");
            new AuditPruner(site.database, new AuditLimits(Duration.ofDays(-1), 100)).prune();
            assertThat(site.column("detail")).singleElement().asString().contains("1 events before 13");
        }
    }

    @Test
    void aRemovalAmongPrunedIdsIsFoundByItsChain() throws IOException {
        try (TrailSite site = TrailSite.begin("H2", shelf)) {
            site.database.transact(records -> {
                IntStream.range(0, 3).forEach(n -> records.record(Event.loginFailed("REST", null, "here")));
                return true;
            });
            site.record(6);
            site.keepNewest(3);
            site.copy("events");

            for (int id = 1; id <= 3; id++) {
                site.edit(puttingBack("events") + "DELETE FROM events WHERE id = " + id);
                assertThat(site.verdict()).isEqualTo("REMOVED " + id);
            }
        }
    }

    @Test
    void anEventOfTheHistoryThatARestoreLeftBehindDoesNotFit() throws IOException {
        Path backup = shelf.resolve("backup");
        TrailSite old = TrailSite.begin("PostgreSQL", shelf);
        try (old;
                OutputStream out = Files.newOutputStream(backup)) {
            old.record(2);
            old.database.backUp(out);
            old.record(2);
        }
        String url = TrailSite.newDatabase("PostgreSQL", shelf);
        Restore.run(backup, shelf.resolve("restored"), old.key, url, List.of());
        String swap = "DELETE FROM events WHERE id = 5; INSERT INTO events SELECT * FROM %s.events WHERE id = 5"
                .formatted(old.url.replaceFirst(".*currentSchema=", ""));

        try (TrailSite site = new TrailSite(shelf.resolve("restored"), url, old.key)) {
            site.edit(swap);
            assertThat(site.verdict()).as("as the newest of its chain").isEqualTo("CHANGED 5");
            site.record(1);
            assertThat(site.verdict()).as("with another after it").isEqualTo("CHANGED 5");
        }
    }

    private static String copying(String newId, String which) {
        return "INSERT INTO events (id, %1$s) SELECT %2$s, %1$s FROM old_events WHERE %3$s;"
                .formatted(COLUMNS, newId, which);
    }
}
