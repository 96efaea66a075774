package org.ubipri.prisec.bench.network;

import java.time.Duration;
import java.util.List;

/**
 * Prints the network's targets, with what was measured, as a Markdown table. Run it in the project's root, with the
 * parts to run or with no argument for all of them.
 */
public final class Throughput {
    private static final List<String> PARTS = List.of("mqtt", "gateway", "scale", "leases");

    private Throughput() {}

    public static void main(String[] arguments) throws Exception {
        List<String> parts = arguments.length == 0 ? PARTS : List.of(arguments);
        boolean brokers = parts.size() == 2 && parts.get(0).equals("broker");
        if (!brokers && !PARTS.containsAll(parts)) {
            System.err.println("Name any of " + String.join(", ", PARTS)
                    + ", or none to run them all; or give broker and the launcher of another version");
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
        System.exit(0);
    }
}
