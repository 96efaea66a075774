package org.ubipri.prisec.selection.internal.screening;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.evidence.Evidence;
import org.ubipri.prisec.suite.Suite;

/**
 * The least memory that each suite is known to fit in, on the nearest platform with figures. A suite with no figure
 * is assumed to need as much as the largest that has one, so that being unmeasured is no way to fit.
 */
final class Footprint {
    private final Map<Suite, Long> smallest = new EnumMap<>(Suite.class);
    private final long largest;

    Footprint(List<Evidence> nearest, Quantity quantity) {
        for (int i = 0; i < nearest.size() && smallest.isEmpty(); i++) {
            for (Study study : nearest.get(i).studies()) {
                study.costsIn(quantity)
                        .forEach((suite, cost) ->
                                smallest.merge(suite, (long) cost.curve().at(0), Math::min));
            }
        }
        largest = smallest.isEmpty() ? 0 : Collections.max(smallest.values());
    }

    long bytes(Suite suite) {
        return smallest.getOrDefault(suite, largest);
    }

    boolean isAssumed(Suite suite) {
        return largest > 0 && !smallest.containsKey(suite);
    }
}
