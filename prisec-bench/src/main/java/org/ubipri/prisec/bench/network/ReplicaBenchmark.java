package org.ubipri.prisec.bench.network;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.network.CoapClients.Post;

/**
 * Two gateways that share a database, against one that has its own on the same PostgreSQL. All devices are in one
 * environment, and each keeps to one gateway, as behind a load balancer.
 */
final class ReplicaBenchmark {
    private static final int CLIENTS = 64;
    private static final double LEAST_RATIO = 0.9;

    /** The processor time that is noted is that of a site's first gateway. */
    private record Loads(Competitor write, Competitor renew, Competitor both) {
        static Loads on(String name, List<Deployment> gateways) throws IOException {
            List<InetSocketAddress> addresses =
                    gateways.stream().map(Deployment::coapAddress).toList();
            CoapClients clients = new CoapClients(addresses, CLIENTS);
            List<Writer> writers =
                    IntStream.range(0, CLIENTS).mapToObj(Writer::new).toList();
            BiFunction<String, Function<Writer, Post>, Competitor> load = (work, post) -> new Competitor(
                    work + " on " + name, gateways.get(0).gateway(), clients.posting(i -> post.apply(writers.get(i))));
            return new Loads(
                    load.apply("WRITE", Writer::write),
                    load.apply("RENEW", Writer::renew),
                    load.apply("both", Writer::alternate));
        }
    }

    /** A device that renews the key that it was last given. */
    private static final class Writer {
        private final LinkRequester requester;
        private long keyId;
        private boolean renews;

        Writer(int index) {
            requester = new LinkRequester(index);
        }

        Post write() {
            return requester.write(grant -> keyId = grant.keyId());
        }

        Post renew() {
            return requester.renew(keyId);
        }

        Post alternate() {
            renews = !renews;
            return renews ? renew() : write();
        }
    }

    private ReplicaBenchmark() {}

    static void run(Schedule schedule, ResultsTable table) throws Exception {
        try (TemporaryPostgres postgres = new TemporaryPostgres();
                Deployment alone = new Deployment();
                Deployment first = new Deployment();
                Deployment second = new Deployment()) {
            alone.start(seed(postgres, "alone", alone));
            String[] shared = seed(postgres, "shared", first);
            first.start(shared);
            second.startAsReplicaOf(first, shared);

            Loads one = Loads.on("one", List.of(alone));
            Loads two = Loads.on("two", List.of(first, second));
            schedule.withLongerWarmup().run(List.of(one.write, two.write, one.renew, two.renew, one.both, two.both));
            table.rateAgainst("WRITE on two replicas", two.write, "one", one.write, LEAST_RATIO);
            table.rateAgainst("RENEW on two replicas", two.renew, "one", one.renew, LEAST_RATIO);
            table.rateAgainst("WRITE and RENEW in turn on two replicas", two.both, "one", one.both, LEAST_RATIO);
        }
    }

    /** Fills a new schema, and returns the options of a gateway on it. */
    private static String[] seed(TemporaryPostgres postgres, String schema, Deployment gateway)
            throws IOException, InterruptedException {
        postgres.sql("CREATE SCHEMA " + schema);
        String url = postgres.url() + "&currentSchema=" + schema;
        new SeededSite(CLIENTS, 1).runSeeder("Seeder", gateway.data(), url);
        return new String[] {"-Dprisec.database=" + url, "-Dprisec.limits.writes-per-second=100000"};
    }
}
