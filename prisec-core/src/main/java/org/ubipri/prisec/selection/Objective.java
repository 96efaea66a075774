package org.ubipri.prisec.selection;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/** What a selection spends least of. */
public enum Objective {
    ENERGY,
    LATENCY,
    MEMORY;

    /** Reads a name in any letter case. */
    public static Objective parse(String name) {
        return Names.find("objective", name, List.of(values()), Map.of());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
