package org.ubipri.prisec.bench.network;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.network.CoapClients.Post;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;

/**
 * Times {@code ./prisec apply} and {@code export} on a {@link LargeSiteFile}, at a tenth of a size, at that size and at ten
 * times it, on H2 and on PostgreSQL. Meanwhile a device of another environment renews its key a hundred times a second.
 */
final class ApplyBenchmark {
    private static final int DEVICES = Integer.getInteger("devices", 10_000);
    private static final String HEAP = System.getProperty("heap", "4g");
    private static final List<String> DATABASES =
            List.of(System.getProperty("databases", "H2,PostgreSQL").split(",", -1));
    private static final SeededSite BYSTANDERS = new SeededSite(1, 1);
    private static final long RENEWAL_SPACING_NANOS = 10_000_000;

    private final Deployment deployment;
    private final LargeSiteFile site;
    private final Path credentials;
    private final CoapClients bystander;
    private final Map<String, Timing> timings = new LinkedHashMap<>();

    private record Timing(double seconds, double longestRenewalSeconds) {}

    private ApplyBenchmark(Deployment deployment, LargeSiteFile site) throws IOException {
        this.deployment = deployment;
        this.site = site;
        this.credentials = deployment.data().resolveSibling("credentials");
        this.bystander = new CoapClients(deployment.coapAddress(), 1);
    }

    static void run() throws Exception {
        List<Integer> sizes = List.of(DEVICES / 10, DEVICES, DEVICES * 10);
        System.out.printf(
                Locale.ROOT,
                "%n| Work | %,d devices | %,d | %,d | Growth of the last | Longest renewal at each size |%n",
                sizes.toArray());
        System.out.println("|---|---|---|---|---|---|");
        for (String database : DATABASES) {
            List<Map<String, Timing>> bySize = new ArrayList<>();
            for (int devices : sizes) {
                bySize.add(measure(database, new LargeSiteFile(devices)));
            }
            for (String work : bySize.get(0).keySet()) {
                print(
                        database + ": " + work,
                        bySize.stream()
                                .map(all -> requireNonNull(all.get(work)))
                                .toList());
            }
        }
    }

    private static Map<String, Timing> measure(String database, LargeSiteFile site) throws Exception {
        try (TemporaryPostgres postgres = database.equalsIgnoreCase("H2") ? null : new TemporaryPostgres();
                Deployment deployment = new Deployment()) {
            String url = postgres == null ? null : postgres.url();
            BYSTANDERS.runSeeder("Seeder", deployment.data(), url);
            deployment.start("-Xmx" + HEAP, url == null ? "" : "-Dprisec.database=" + url);
            return new ApplyBenchmark(deployment, site).timeAll();
        }
    }

    private Map<String, Timing> timeAll() throws Exception {
        String issue = "--credentials-dir=" + credentials;
        // The first answers of a gateway are slow whatever else it does.
        bystander.postAll(1000, any -> renewal());
        apply("first load", site.first(), " 0 unchanged");
        apply("pruning it all", "devices: {}", " 0 unchanged", "--prune");
        apply("first load, with credentials", site.first(), " 0 unchanged", issue);
        fetchKeys();
        apply("unchanged, with live keys", site.first(), "0 changed", issue);
        apply("changed, as a dry run", site.changed(), " revoked.", "--prune", "--dry-run");
        apply("changed", site.changed(), " revoked.", "--prune", issue);
        time("export", "channels:", "export");
        return timings;
    }

    /** Each reader listens, and each device gets a key, which its channel's first reader then fetches. */
    private void fetchKeys() throws IOException {
        CoapClients clients = new CoapClients(deployment.coapAddress(), 64);
        LinkRequester hub = requester(LargeSiteFile.HUB, "");
        List<LinkRequester> devices = new ArrayList<>();
        for (int device = 0; device < site.devices(); device++) {
            devices.add(requester(LargeSiteFile.nameOf(device), LargeSiteFile.topicOf(device)));
        }
        long[] keyIds = new long[site.devices()];
        clients.postAll(1, any -> hub.listen("line/#"));
        clients.postAll(
                site.channels(),
                channel ->
                        devices.get(channel * LargeSiteFile.DEVICES_PER_CHANNEL).listen("line/" + channel + "/#"));
        clients.postAll(site.devices(), device -> devices.get(device).write(grant -> keyIds[device] = grant.keyId()));
        clients.postAll(
                site.devices(),
                device -> devices.get(LargeSiteFile.readerOf(device)).read(keyIds[device]));
    }

    private LinkRequester requester(String device, String topic) throws IOException {
        return new LinkRequester(
                DeviceSecrets.read(Fields.parse(Files.readString(credentials.resolve(device + ".json")))), topic);
    }

    private void apply(String work, String file, String expected, String... options) throws Exception {
        Stream<String> command =
                Stream.of("apply", deployment.write("site.yaml", file).toString());
        time(work, expected, Stream.concat(command, Stream.of(options)).toArray(String[]::new));
    }

    private void time(String work, String expected, String... command) throws Exception {
        long start = System.nanoTime();
        FutureTask<String> output = new FutureTask<>(() -> deployment.command(command));
        new Thread(output).start();
        long longest = 0;
        while (!output.isDone()) {
            long asked = System.nanoTime();
            bystander.postAll(1, any -> renewal());
            longest = Math.max(longest, System.nanoTime() - asked);
            LockSupport.parkNanos(RENEWAL_SPACING_NANOS);
        }
        Timing timing = new Timing((System.nanoTime() - start) / 1e9, longest / 1e9);
        if (!output.get().contains(expected)) {
            throw new IllegalStateException(work + " did not print '" + expected + "'");
        }
        System.err.println(site + ", " + work + ": " + timing);
        timings.put(work, timing);
    }

    private static Post renewal() {
        return new LinkRequester(0).renew(BYSTANDERS.activeKeyOf(0));
    }

    private static void print(String work, List<Timing> bySize) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %.1f s | %.1f s | %.1f s | %.1f× | %s s |%n",
                work,
                bySize.get(0).seconds(),
                bySize.get(1).seconds(),
                bySize.get(2).seconds(),
                bySize.get(2).seconds() / bySize.get(1).seconds(),
                bySize.stream()
                        .map(timing -> String.format(Locale.ROOT, "%.2f", timing.longestRenewalSeconds()))
                        .collect(Collectors.joining(", ")));
    }
}
