package org.ubipri.prisec.selection.internal.request;

import java.util.Locale;

/** What a selection spends least of. The public {@code Objective} has the same constants. */
public enum CostObjective {
    ENERGY,
    LATENCY,
    MEMORY;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
