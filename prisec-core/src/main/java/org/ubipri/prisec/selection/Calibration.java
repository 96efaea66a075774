package org.ubipri.prisec.selection;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.internal.bench.TimingChart;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.cost.Timing;
import org.ubipri.prisec.suite.Suite;

/** Times measured on one device. Among the suites that were timed, they outrank every published figure. Immutable. */
public final class Calibration {
    private final List<Timing> timings;
    private final Study study;
    private final int hash;

    Calibration(List<Timing> timings) {
        this.timings = timings;
        this.study = Study.of(timings, "this device's calibration");
        this.hash = timings.hashCode();
    }

    /** How long one suite takes to seal, and to open, one payload of this size. */
    public sealed interface Measurement {
        Suite suite();

        int bytes();

        double sealNanos();

        double openNanos();

        /** The time to make a key ready, or 0 if it was not measured. */
        double setupNanos();
    }

    private record Measured(Suite suite, int bytes, double sealNanos, double openNanos, double setupNanos)
            implements Measurement {}

    /**
     * Reads the CSV that {@code prisec bench} writes.
     *
     * @throws org.ubipri.prisec.InvalidInputException with the line and column of the first bad cell
     */
    public static Calibration parse(String csv) {
        return new Calibration(Timing.readCsv(csv));
    }

    /** By suite, then by size. */
    public List<Measurement> measurements() {
        return List.copyOf(timings.stream()
                .map(timing -> new Measured(
                        timing.suite(), timing.bytes(), timing.sealNanos(), timing.openNanos(), timing.setupNanos()))
                .collect(Collectors.toList()));
    }

    /** What {@link #parse}, {@code prisec select --evidence} and the gateway read. */
    public String toCsv() {
        return Timing.writeCsv(timings);
    }

    /** A bar chart with a row for each suite and a panel for each size. */
    public String toSvg() {
        return TimingChart.toSvg(timings);
    }

    Study study() {
        return study;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Calibration that && timings.equals(that.timings);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
