package org.ubipri.prisec.bench.network;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.network.CoapClients.Post;

/**
 * What renewals cost a gateway with 100,000 devices whose keys are all in constant use, so that each is renewed at half
 * its lease. The requests are paced, and the figure is the gateway's share of a processor.
 */
final class LeaseBenchmark {
    private static final int DEVICES = Integer.getInteger("devices", 100_000);
    private static final int AT_ONCE = 8;

    /** As many as the Java client puts in one datagram. */
    private static final int KEYS_IN_A_BATCH = 62;

    private static final int KEYS_OF_THE_HUB = 100 * KEYS_IN_A_BATCH;

    private final SeededSite site = new SeededSite(DEVICES, 1);
    private final LinkRequester hub = new LinkRequester(0);
    private int nextWriter;
    private int nextOfHub;

    private LeaseBenchmark() {}

    static void run(Schedule schedule, ResultsTable table) throws Exception {
        try (Deployment deployment = new Deployment()) {
            new LeaseBenchmark().run(deployment, schedule, table);
        }
    }

    private void run(Deployment deployment, Schedule schedule, ResultsTable table) throws Exception {
        site.plantIn(deployment.data());
        deployment.start("-Xmx512m");
        CoapClients one = new CoapClients(deployment.coapAddress(), 1);
        Competitor.Work writers = new CoapClients(deployment.coapAddress(), AT_ONCE).posting(i -> writersRenewal());
        Competitor.Work reader = one.posting(i -> hubsRenewals());
        for (int device = 0; device < KEYS_OF_THE_HUB; device++) {
            long keyId = site.activeKeyOf(device);
            one.posting(i -> hub.read(keyId)).until(System.nanoTime());
        }
        // Two passes fill the caches and get the code compiled.
        while (nextWriter < 2 * DEVICES) {
            writers.until(System.nanoTime() + 1_000_000_000);
            reader.until(System.nanoTime() + 200_000_000);
        }

        ProcessHandle gateway = deployment.gateway();
        Competitor minute = new Competitor("a minute", gateway, paced(writers, DEVICES / 30.0 / AT_ONCE));
        Competitor hour = new Competitor("an hour", gateway, paced(writers, DEVICES / 1800.0 / AT_ONCE));
        Competitor batches = new Competitor("batches", gateway, paced(reader, DEVICES / 30.0 / KEYS_IN_A_BATCH));
        schedule.withLongerLaps().run(List.of(minute, hour, batches));

        String size = String.format(Locale.ROOT, "%,d", DEVICES);
        table.load(size + " writers renew one-minute leases", minute, "one-hour leases", hour, DEVICES / 30.0);
        table.load(
                "Readers renew as many, in batches", batches, "the writers", minute, DEVICES / 30.0 / KEYS_IN_A_BATCH);
    }

    private Post writersRenewal() {
        int device = nextWriter++ % DEVICES;
        return new LinkRequester(device).renew(site.activeKeyOf(device));
    }

    private Post hubsRenewals() {
        return hub.renewAll(IntStream.range(0, KEYS_IN_A_BATCH)
                .mapToObj(i -> site.activeKeyOf(nextOfHub++ % KEYS_OF_THE_HUB))
                .toList());
    }

    /** Each round sends one request from each client. A late round is made up for, as devices would not wait. */
    private static Competitor.Work paced(Competitor.Work round, double roundsPerSecond) {
        return deadline -> {
            LongStream.Builder latencies = LongStream.builder();
            long spacing = (long) (1e9 / roundsPerSecond);
            for (long due = System.nanoTime(); due - deadline < 0; ) {
                Arrays.stream(round.until(due).latencies()).forEach(latencies);
                due += spacing;
                LockSupport.parkNanos(due - System.nanoTime());
            }
            long[] all = latencies.build().toArray();
            return new Competitor.Done(all.length, all);
        };
    }
}
