package org.ubipri.prisec.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.storage.DataDirectory;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.keys.spi.store.Event;

class AuditPrunerTest {
    private static final int KEPT = 100;
    private static final List<List<String>> CATEGORIES = List.of(
            List.of("CHANGE CREDENTIALS_REVOKED", "RETIREMENT BY_HAND"),
            List.of("REVOCATION WRITER_LEFT"),
            List.of("REFUSAL DENIED", "REFUSAL BUSY"),
            List.of("REFUSAL LOGIN_FAILED"),
            List.of("GRANT WRITE", "GRANT READ", "RETIREMENT TOO_MANY_KEYS", "RETIREMENT AGE", "DESTRUCTION AGE"));

    /** Two pruners, as two gateways have, take turns at random between floods. */
    @ParameterizedTest
    @ValueSource(strings = {"H2", "PostgreSQL"})
    void eachCategoryKeepsExactlyItsNewestWhateverTheOthersDo(String engine, @TempDir Path directory) {
        String url = engine.equals("H2") ? null : PostgresServer.shared().newSite();
        Random random = new Random(1);
        AuditLimits limits = new AuditLimits(Duration.ofDays(1), KEPT);
        List<List<Long>> written = Stream.<List<Long>>generate(ArrayList::new)
                .limit(CATEGORIES.size())
                .toList();
        try (DataDirectory data = DataDirectory.claim(directory);
                Database database = Database.open(data, url, null, new SimpleMeterRegistry())) {
            List<AuditPruner> pruners = List.of(new AuditPruner(database, limits), new AuditPruner(database, limits));
            long number = 0;
            for (int flood = 0; flood < 25; flood++) {
                int category = random.nextInt(CATEGORIES.size());
                List<String> kinds = CATEGORIES.get(category);
                List<Event> events = new ArrayList<>();
                for (int left = random.nextInt(flood % 5 == 4 ? 1500 : 80); left >= 0; left--) {
                    String[] kind = kinds.get(random.nextInt(kinds.size())).split(" ");
                    events.add(new Event(Event.Type.valueOf(kind[0]), kind[1], "test", null, null, ++number, null, ""));
                    written.get(category).add(number);
                }
                database.transact(records -> {
                    events.forEach(records::record);
                    return true;
                });

                pruners.get(random.nextInt(2)).prune();

                List<Long> left = database.browse(
                        sql -> sql.list("SELECT key_id FROM events ORDER BY id", row -> row.number("key_id")));
                assertThat(left)
                        .isEqualTo(written.stream()
                                .flatMap(all -> all.stream().skip(Math.max(0, all.size() - KEPT)))
                                .sorted(Comparator.naturalOrder())
                                .toList());
            }
            assertThat(new TrailVerifier(database).verify(0)).isEmpty();
        }
    }

    @Test
    void dropsEventsThatAreTooOld(@TempDir Path directory) throws IOException {
        try (TrailSite site = TrailSite.begin("H2", directory)) {
            AuditPruner pruner = new AuditPruner(site.database, new AuditLimits(Duration.ofDays(1), 1_000_000));
            site.record(1250);
            long last = System.currentTimeMillis();
            await().until(() -> System.currentTimeMillis() > last);
            site.record(1);

            pruner.prune();
            assertThat(site.column("id")).hasSize(2502);
            pruner.dropOlderThan(last + 1);

            assertThat(site.column("id")).containsExactly("2501", "2502");
            assertThat(site.verdict()).isEqualTo("intact");
        }
    }
}
