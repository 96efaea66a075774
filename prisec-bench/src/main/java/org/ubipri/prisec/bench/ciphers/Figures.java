package org.ubipri.prisec.bench.ciphers;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.bench.Percentiles;

/** Each cell's best round in each launch. The figure that counts is the median of the launches. */
final class Figures {
    private final Map<Cell, List<Double>> launches = new LinkedHashMap<>();

    void add(Cell cell, double nanos) {
        launches.computeIfAbsent(cell, any -> new ArrayList<>()).add(nanos);
    }

    boolean has(Cell cell) {
        return launches.containsKey(cell);
    }

    /** Not a number, if the cell was not timed. */
    double nanos(Cell cell) {
        return Percentiles.median(launches.getOrDefault(cell, List.of(Double.NaN)));
    }

    /** How many times as fast as a rival at the same work. */
    double lead(Cell cell, Library rival) {
        return nanos(cell.by(rival)) / nanos(cell);
    }

    String toCsv() {
        StringBuilder csv = new StringBuilder("suite,bytes,work,library,medianNanos,leastNanos,mostNanos\n");
        launches.forEach((cell, times) -> csv.append(String.format(
                Locale.ROOT,
                "%s,%d,%s,%s,%.1f,%.1f,%.1f\n",
                cell.suite(),
                cell.bytes(),
                cell.work(),
                cell.library(),
                Percentiles.median(times),
                Collections.min(times),
                Collections.max(times))));
        return csv.toString();
    }
}
