package org.ubipri.prisec.bench.network;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.network.Competitor.Lap;

/**
 * One gateway on PostgreSQL with a million devices that send once an hour. All of them first send once, which fills the
 * caches. The rate then starts at the real one, and rises until the gateway falls behind.
 */
final class MillionBenchmark {
    private static final int DEVICES = Integer.getInteger("devices", 1_000_000);
    private static final int KEYS_EACH = Integer.getInteger("keysEach", 1);
    private static final String HEAP = System.getProperty("heap", "4g");
    private static final Duration STEP = Duration.ofSeconds(Integer.getInteger("stepSeconds", 30));
    private static final double SECONDS_PER_HOUR = 3600;

    /** Few enough for the gateway's socket to hold them all. Those that wait for a place count as late. */
    private static final int AT_ONCE = 256;

    private static final double LONGEST_P99_MILLIS = 1000;
    private static final int BISECTIONS = 2;

    private final Deployment deployment;
    private final HourlyTraffic traffic;
    private final CoapClients clients;

    private MillionBenchmark(Deployment deployment, HourlySite site) throws IOException {
        this.deployment = deployment;
        this.traffic = new HourlyTraffic(site);
        this.clients = new CoapClients(deployment.coapAddress(), AT_ONCE);
    }

    static void run() throws Exception {
        HourlySite site = new HourlySite(new SeededSite(DEVICES, KEYS_EACH));
        try (TemporaryPostgres postgres = new TemporaryPostgres();
                Deployment deployment = new Deployment()) {
            site.seeded().runSeeder("HourlySeeder", deployment.data(), postgres.url());
            // As autovacuum and the checkpointer would have, long before a site had grown so large.
            postgres.sql("VACUUM ANALYZE");
            postgres.sql("CHECKPOINT");
            long start = System.nanoTime();
            deployment.start("-Xmx" + HEAP, "-Dprisec.database=" + postgres.url());
            double startSeconds = (System.nanoTime() - start) / 1e9;

            MillionBenchmark benchmark = new MillionBenchmark(deployment, site);
            benchmark.raiseRate();
            print("%n| With %,d devices | Measured |%n|---|---|", DEVICES);
            print("| Starting the gateway | %.1f s |", startSeconds);
            for (String path : List.of("/actuator/prometheus", "summary")) {
                print("| GET %s | %.2f s |", path, benchmark.secondsToGet(path));
            }
            print("| Live heap, of %s | %,.0f MiB |", HEAP, deployment.liveMebibytes());
            printDisk(postgres);
        }
    }

    private void raiseRate() throws Exception {
        print(
                "%n| Messages due a second | Sent | Requests a second | Median | p99 | p99.9 | Worst | Gateway's cores | Keeps up |");
        print("|---|---|---|---|---|---|---|---|---|");
        Lap first = lap(Double.POSITIVE_INFINITY, DEVICES, Duration.ofDays(1));
        print(
                "| each device once, on empty caches | %,.0f | %,.0f | | | | | %.2f | |",
                messagesPerSecond(first), first.perSecond(), first.cores());

        double kept = 0;
        double rate = Integer.getInteger("firstRate", (int) Math.ceil(DEVICES / SECONDS_PER_HOUR));
        for (; keepsUpWith(rate); rate *= 2) {
            kept = rate;
        }
        double missed = rate;
        for (int i = 0; i < BISECTIONS; i++) {
            double between = (kept + missed) / 2;
            if (keepsUpWith(between)) {
                kept = between;
            } else {
                missed = between;
            }
        }
    }

    private boolean keepsUpWith(double rate) throws Exception {
        Lap lap = lap(rate, Long.MAX_VALUE, STEP);
        long[] nanos = lap.done().latencies();
        Arrays.sort(nanos);
        DoubleUnaryOperator millisAt = share -> nanos[(int) (share * (nanos.length - 1))] / 1e6;
        boolean keepsUp =
                nanos.length >= 0.98 * rate * STEP.toSeconds() && millisAt.applyAsDouble(0.99) <= LONGEST_P99_MILLIS;
        print(
                "| %,.0f | %,.0f | %,.0f | %s | %.2f | %s |",
                rate,
                messagesPerSecond(lap),
                lap.perSecond(),
                DoubleStream.of(0.5, 0.99, 0.999, 1)
                        .map(millisAt)
                        .mapToObj(millis -> String.format(Locale.ROOT, "%,.1f ms", millis))
                        .collect(Collectors.joining(" | ")),
                lap.cores(),
                keepsUp ? "yes" : "no");
        return keepsUp;
    }

    private Lap lap(double rate, long messages, Duration length) throws Exception {
        Competitor.Work work = deadline -> clients.converse(rate, messages, deadline, traffic::nextMessage);
        return new Competitor("hourly", deployment.gateway(), work).lap(length);
    }

    private double secondsToGet(String path) throws IOException, InterruptedException {
        long start = System.nanoTime();
        deployment.call("GET", path, "");
        return (System.nanoTime() - start) / 1e9;
    }

    private static void printDisk(TemporaryPostgres postgres) {
        print(
                "| Database, with %,d keys | %s |",
                Long.parseLong(postgres.sql("SELECT COUNT(*) FROM message_keys")),
                postgres.sql("SELECT pg_size_pretty(pg_database_size(current_database()))"));
        print("| Of that, each key with its reader | %s bytes |", postgres.sql("""
                SELECT (pg_total_relation_size('message_keys') + pg_total_relation_size('holders')
                    + pg_total_relation_size('slot_owners')) / COUNT(*) FROM message_keys"""));
        print(
                "| Each event of the audit trail | %s bytes |",
                postgres.sql("SELECT pg_total_relation_size('events') / COUNT(*) FROM events"));
        print("| Write-ahead log | %s |", postgres.sql("SELECT pg_size_pretty(SUM(size)) FROM pg_ls_waldir()"));
    }

    private static double messagesPerSecond(Lap lap) {
        return lap.done().latencies().length * 1e9 / lap.nanos();
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String pattern, Object... values) {
        System.out.println(String.format(Locale.ROOT, pattern, values));
    }
}
