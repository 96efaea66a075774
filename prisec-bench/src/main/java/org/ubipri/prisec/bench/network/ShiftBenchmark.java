package org.ubipri.prisec.bench.network;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.ubipri.prisec.bench.Deployment;
import org.ubipri.prisec.bench.Percentiles;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;

/**
 * What the end and the beginning of a shift for 5,000 users do to the keys of the other 5,000 devices. Each user owns one
 * device, and all devices write and read one channel. Run it in the project's root.
 */
public final class ShiftBenchmark {
    private static final int DEVICES = 10_000;
    private static final int ON_SHIFT = DEVICES / 2;
    private static final int GROUP_SIZE = 20;
    private static final Duration LEAD = Duration.ofSeconds(45);
    private static final Duration WATCHED = Duration.ofSeconds(20);

    private final Deployment deployment;
    private final HoursSetFor setFor;
    private int nextAsker;

    private enum HoursSetFor {
        GROUPS_OF_TWENTY,
        ONE_GROUP,
        EACH_USER
    }

    private ShiftBenchmark(Deployment deployment, HoursSetFor setFor) {
        this.deployment = deployment;
        this.setFor = setFor;
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("| Hours set for | Time | Others' keys: median | Worst | All keys have followed after |");
        System.out.println("|---|---|---|---|---|");
        for (HoursSetFor setFor : HoursSetFor.values()) {
            try (Deployment deployment = new Deployment()) {
                new ShiftBenchmark(deployment, setFor).run();
            }
        }
        System.exit(0);
    }

    private void run() throws Exception {
        new SeededSite(DEVICES, 1).plantIn(deployment.data());
        deployment.start("-Xmx512m");
        Competitor.Work asking = new CoapClients(deployment.coapAddress(), 1)
                .posting(i -> new LinkRequester(ON_SHIFT + nextAsker++ % ON_SHIFT).writeInFresh());
        // The file takes over the seeded levels, so that the next one can remove them.
        apply(Map.of(
                "environments", Map.of("site", Map.of("type", "PRIVATE", "devices", byDevice(device -> "BASIC")))));
        Instant end = Instant.now().plus(LEAD).plusSeconds(60).truncatedTo(ChronoUnit.MINUTES);
        apply(building(end));

        watch("before", asking, end.minus(WATCHED).minusSeconds(2), "");
        watch("end", asking, end, "HOURS_ENDED");
        watch("beginning", asking, end.plusSeconds(60), "HOURS_BEGAN");
    }

    private Map<String, Object> building(Instant end) {
        LocalTime to = LocalTime.ofInstant(end, ZoneOffset.UTC);
        Object shift = Map.of("level", "BASIC", "during", List.of(Map.of("from", to.plusMinutes(1), "to", to)));
        Map<String, List<String>> groups = new TreeMap<>();
        Map<String, Object> groupLevels = new TreeMap<>();
        Map<String, Object> userLevels = new TreeMap<>();
        for (int device = 0; device < DEVICES; device++) {
            boolean onShift = device < ON_SHIFT;
            String group = onShift && setFor == HoursSetFor.ONE_GROUP ? "shift" : "g" + device / GROUP_SIZE;
            groups.computeIfAbsent(group, any -> new ArrayList<>()).add("u" + device);
            if (onShift && setFor == HoursSetFor.EACH_USER) {
                userLevels.put("u" + device, shift);
            } else {
                groupLevels.put(group, onShift ? shift : "BASIC");
            }
        }
        return Map.of(
                "groups", groups,
                "devices", byDevice(device -> Map.of("profile", SeededSite.PROFILE_ID, "owner", "u" + device)),
                "environments", Map.of("site", Map.of("type", "PRIVATE", "groups", groupLevels, "users", userLevels)));
    }

    /** Asks for one key after another, and prints the row for the stretch from {@code start}. */
    private void watch(String name, Competitor.Work asking, Instant start, String lastEvent) throws Exception {
        pacedUntil(start.minusSeconds(1), asking);
        long[] nanos = pacedUntil(start.plus(WATCHED), asking);
        String followed = "";
        if (!lastEvent.isEmpty()) {
            Instant last = Fields.parse(deployment.call("GET", "events?limit=1&code=" + lastEvent, ""))
                    .objects("items", event -> Instant.parse(event.text("time")))
                    .get(0);
            followed = String.format(
                    Locale.ROOT, "%.1f s", Duration.between(start, last).toMillis() / 1000.0);
        }
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.1f ms | %.0f ms | %s |%n",
                setFor,
                name,
                Percentiles.median(LongStream.of(nanos).asDoubleStream()) / 1e6,
                LongStream.of(nanos).max().orElseThrow() / 1e6,
                followed);
    }

    private static long[] pacedUntil(Instant end, Competitor.Work asking) throws Exception {
        LongStream.Builder latencies = LongStream.builder();
        while (Instant.now().isBefore(end)) {
            LongStream.of(asking.until(System.nanoTime()).latencies()).forEach(latencies);
            Thread.sleep(10);
        }
        return latencies.build().toArray();
    }

    private void apply(Map<String, Object> site) throws IOException, InterruptedException {
        deployment.call("POST", "site?name=building&prune=true", Json.write(site));
    }

    private static Map<String, Object> byDevice(IntFunction<Object> value) {
        return IntStream.range(0, DEVICES).boxed().collect(Collectors.toMap(SeededSite::nameOf, value::apply));
    }
}
