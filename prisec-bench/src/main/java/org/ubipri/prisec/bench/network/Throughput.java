package org.ubipri.prisec.bench.network;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Prints the network's targets, with what was measured, as a Markdown table. Run it in the project's root, with the
 * parts to run or with no argument for the usual ones.
 */
public final class Throughput {
    private static final List<String> PARTS = List.of("mqtt", "gateway", "scale", "leases", "replicas");

    /** These take long, and print tables of their own, so each runs alone. */
    private static final Map<String, Part> LONG_PARTS =
            Map.of("apply", ApplyBenchmark::run, "million", MillionBenchmark::run);

    private interface Part {
        void run() throws Exception;
    }

    private Throughput() {}

    public static void main(String[] arguments) throws Exception {
        List<String> parts = arguments.length == 0 ? PARTS : List.of(arguments);
        Part alone = LONG_PARTS.get(String.join(" ", parts));
        if (alone != null) {
            alone.run();
            System.exit(0);
        }
        boolean brokers = parts.size() == 2 && parts.get(0).equals("broker");
        if (!brokers && !PARTS.containsAll(parts)) {
            System.err.println(
                    "Name any of " + String.join(", ", PARTS)
                            + ", or none to run them all; or apply or million alone; or give broker and the launcher of another version");
            System.exit(2);
        }
        Schedule schedule = new Schedule(
                Integer.getInteger("warmups", 4),
                Integer.getInteger("rounds", 5),
                Duration.ofMillis(Integer.getInteger("lapMillis", 1200)));
        ResultsTable table = new ResultsTable();
        if (brokers) {
            BrokerBenchmark.run(schedule, table, parts.get(1));
        }
        if (parts.contains("mqtt")) {
            MqttBenchmark.run(schedule, table);
        }
        if (parts.contains("gateway")) {
            GatewayBenchmark.run(schedule, table);
        }
        if (parts.contains("scale")) {
            ScaleBenchmark.run(schedule, table);
        }
        if (parts.contains("leases")) {
            LeaseBenchmark.run(schedule, table);
        }
        if (parts.contains("replicas")) {
            ReplicaBenchmark.run(schedule, table);
        }
        System.exit(0);
    }
}
