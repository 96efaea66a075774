package org.ubipri.prisec.bench.network;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.network.CoapClients.Post;
import org.ubipri.prisec.bench.network.Competitor.Done;

/**
 * A gateway with 100,000 devices and a million keys against one with a tenth of that. Requests come one at a time, each
 * from a device and about a key drawn at random, so that no small working set can hide the size.
 */
final class ScaleBenchmark {
    private static final int DEVICES = Integer.getInteger("devices", 100_000);
    private static final int KEYS_EACH = 10;
    private static final int WARM_UP_CLIENTS = 64;
    private static final int HEAP_MEBIBYTES = 512;
    private static final List<String> WORK = List.of("WRITE", "READ", "RENEW", "LISTEN", "Blocking a device over REST");

    /** The last devices of a site are only there to be blocked, each once. */
    private static final int TO_BLOCK = 500;

    private static final int BLOCKED_IN_A_LAP = 10;

    private final SeededSite site;
    private final Deployment deployment;
    private final Random random = new Random(1);
    private int blocked;

    private ScaleBenchmark(SeededSite site, Deployment deployment) throws IOException, InterruptedException {
        this.site = site;
        this.deployment = deployment;
        site.plantIn(deployment.data());
        deployment.start("-Xmx" + HEAP_MEBIBYTES + "m");
    }

    static void run(Schedule schedule, ResultsTable table) throws Exception {
        try (Deployment first = new Deployment();
                Deployment second = new Deployment()) {
            ScaleBenchmark large = new ScaleBenchmark(new SeededSite(DEVICES, KEYS_EACH), first);
            ScaleBenchmark small = new ScaleBenchmark(new SeededSite(DEVICES / 10, KEYS_EACH), second);
            // One request at a time would take minutes to get the gateway's code compiled and its caches filled.
            schedule.withLongerWarmup().warmUp(large.competitors(WARM_UP_CLIENTS));
            schedule.withLongerWarmup().warmUp(small.competitors(WARM_UP_CLIENTS));
            List<Competitor> ofLarge = large.competitors(1);
            List<Competitor> ofSmall = small.competitors(1);
            List<Competitor> inPairs = new ArrayList<>();
            for (int i = 0; i < WORK.size(); i++) {
                inPairs.addAll(List.of(ofLarge.get(i), ofSmall.get(i)));
            }
            schedule.withShorterLaps().run(inPairs);

            String size = String.format(Locale.ROOT, ", %,d devices", DEVICES);
            for (int i = 0; i < WORK.size(); i++) {
                table.latency(WORK.get(i) + size, ofLarge.get(i), "a tenth", ofSmall.get(i), 1.5);
            }
            table.memory("Live heap" + size, first.liveMebibytes(), "a tenth", second.liveMebibytes(), HEAP_MEBIBYTES);
        }
    }

    /** In the order of {@link #WORK}. */
    private List<Competitor> competitors(int clients) throws IOException {
        CoapClients client = new CoapClients(deployment.coapAddress(), clients);
        List<Competitor.Work> work = List.of(
                client.posting(i -> new LinkRequester(anyDevice()).write(grant -> {})),
                client.posting(
                        i -> new LinkRequester(anyDevice()).read(site.keyOf(anyDevice(), random.nextInt(KEYS_EACH)))),
                client.posting(i -> renewal(anyDevice())),
                client.posting(i -> new LinkRequester(anyDevice()).listen(SeededSite.topicOf(anyDevice()))),
                deadline -> blockSome());
        return IntStream.range(0, WORK.size())
                .mapToObj(i -> new Competitor(WORK.get(i) + " of " + site.devices(), deployment.gateway(), work.get(i)))
                .toList();
    }

    private Post renewal(int device) {
        return new LinkRequester(device).renew(site.activeKeyOf(device));
    }

    private int anyDevice() {
        return random.nextInt(site.devices() - TO_BLOCK);
    }

    /** Each loses its own keys, and retires the one that it holds. */
    private Done blockSome() throws IOException, InterruptedException {
        long[] latencies = new long[BLOCKED_IN_A_LAP];
        for (int i = 0; i < latencies.length; i++) {
            String device = SeededSite.nameOf(site.devices() - TO_BLOCK + blocked++);
            long start = System.nanoTime();
            deployment.put("environments/site/devices/" + device, "{\"level\": \"BLOCKED\"}");
            latencies[i] = System.nanoTime() - start;
        }
        return new Done(latencies.length, latencies);
    }
}
