package org.ubipri.prisec.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.cli.faults.Victim.eventually;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.PostgresServer;

/** A busy gateway loses its storage and gets it back, {@code -Dtest.outages} times in each way, with no restart. */
class OutageIT {
    private static final int OUTAGES = Integer.getInteger("test.outages", 1);
    private static final List<String> REFUSALS = List.of("REST 503 UNAVAILABLE", "link 5.03");
    private static final int MESSAGES = 300;

    private final Random random = new Random(Victim.SEED);
    private final Map<String, Integer> refusals = new TreeMap<>();

    @TempDir
    Path home;

    private Ledger ledger;
    private Traffic traffic;

    @Test
    @DisabledIfSystemProperty(named = "test.postgres", matches = "true")
    void aFullDiskRefusesRequestsUntilThereIsRoom() throws Exception {
        try (Disk disk = new Disk(home.resolve("data"));
                Victim gateway = new Victim(home)) {
            outlast(gateway, disk.outages(gateway));

            // What it knows now could be in its memory alone.
            gateway.kill();
            gateway.start();
            ledger.checkAll();
        }
    }

    @Test
    void aLostDatabaseRefusesRequestsUntilItIsBack() throws Exception {
        PostgresServer postgres = PostgresServer.shared();
        try (Victim gateway = new Victim(home, "--database", postgres.newSite())) {
            outlast(
                    gateway,
                    List.of(new Outage("lost database", postgres::crash, postgres::start, List.of("database"))));
        }
    }

    private void outlast(Victim gateway, List<Outage> outages) throws Exception {
        ledger = new Ledger(gateway);
        try (Traffic running = new Traffic(gateway, 0)) {
            traffic = running;
            for (int round = 0; round < OUTAGES; round++) {
                for (Outage outage : outages) {
                    outlast(gateway, outage);
                    traffic.awaitEveryRoute(MESSAGES);
                    traffic.check();
                    ledger.checkLatest();
                }
            }
            System.out.printf(
                    "Outages, seed %d: %d of each; requests refused %s%n  %s%n%s",
                    Victim.SEED, OUTAGES, refusals, ledger, traffic);
        }
    }

    private void outlast(Victim gateway, Outage outage) throws Exception {
        try (Callers callers = new Callers(ledger, random)) {
            callers.awaitProgress(20 + random.nextInt(40));
            traffic.allow(5 * MESSAGES);
            traffic.awaitAllowedBut(4 * MESSAGES);
            outage.begin().run();
            try {
                traffic.allow(MESSAGES);
                eventually("refusals").until(() -> callers.failures().keySet(), met -> met.containsAll(REFUSALS));
                for (String part : outage.partsDown()) {
                    eventually(part + " DOWN in " + outage.name())
                            .pollInterval(Duration.ofMillis(100))
                            .until(
                                    gateway::health,
                                    health -> health.status() == 503
                                            && health.text("components." + part + ".status")
                                                    .equals("DOWN"));
                }
            } finally {
                outage.end().run();
            }
            eventually("good health after " + outage.name())
                    .pollInterval(Duration.ofMillis(100))
                    .untilAsserted(() -> gateway.health().expect(200));
            callers.awaitProgress(20);
            assertThat(callers.failures().keySet()).containsExactlyElementsOf(REFUSALS);
            REFUSALS.forEach(
                    kind -> refusals.merge(outage.name(), callers.failures().get(kind), Integer::sum));
        }
    }
}
