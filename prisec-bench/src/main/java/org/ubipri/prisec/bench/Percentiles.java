package org.ubipri.prisec.bench;

import java.util.List;
import java.util.stream.DoubleStream;

/** Summarises repeated measurements. */
public final class Percentiles {
    private Percentiles() {}

    /** Of an even number of values, the mean of the middle two. */
    public static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public static double median(List<Double> values) {
        return median(values.stream().mapToDouble(Double::doubleValue));
    }

    public static double percentile(int percent, DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted[Math.min(sorted.length * percent / 100, sorted.length - 1)];
    }
}
