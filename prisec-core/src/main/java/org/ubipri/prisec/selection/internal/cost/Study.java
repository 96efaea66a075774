package org.ubipri.prisec.selection.internal.cost;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.ubipri.prisec.suite.Suite;

/** Costs from one source, platform and implementation: the only costs that are ever compared with each other. */
public record Study(String source, String implementation, Map<Quantity, Map<Suite, Cost>> costs) {
    public Map<Suite, Cost> costsIn(Quantity quantity) {
        return costs.getOrDefault(quantity, Map.of());
    }

    /** A device both seals and opens, so a message costs the mean of the two. */
    public static Study of(List<Timing> timings, String locator) {
        Map<Suite, Cost> costs = new EnumMap<>(Suite.class);
        for (Suite suite : Suite.values()) {
            SortedMap<Integer, Double> points = new TreeMap<>();
            double setup = 0;
            for (Timing timing : timings) {
                if (timing.suite() == suite) {
                    points.put(timing.bytes(), (timing.sealNanos() + timing.openNanos()) / 2);
                    setup = Math.max(setup, timing.setupNanos());
                }
            }
            if (!points.isEmpty()) {
                costs.put(suite, new Cost(Curve.through(points), setup, locator, ""));
            }
        }
        String implementation = timings.get(0).implementation();
        return new Study(
                "prisec-bench",
                implementation.isEmpty() ? "not stated" : implementation,
                Map.of(Quantity.NANOS, costs));
    }
}
