package org.ubipri.prisec.selection.internal.cost;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

/**
 * How long one suite took on one payload size.
 *
 * @param setupNanos the time to make a key ready, or 0 if it was not measured
 * @param implementation what was timed and on what, or empty
 */
public record Timing(
        Suite suite, int bytes, double sealNanos, double openNanos, double setupNanos, String implementation) {
    private static final List<String> REQUIRED = List.of("suite", "bytes", "sealNanos", "openNanos");
    private static final List<String> OPTIONAL = List.of("setupNanos", "implementation");
    private static final int MOST_ROWS = 2_000;
    private static final int LONGEST_NOTE = 200;
    private static final double MOST_NANOS = 1e13;
    private static final double MOST_NOISE = 1.1;

    /** All of the file's rows by suite and size, or an error for the first bad one. */
    public static List<Timing> readCsv(String csv) {
        Map<String, Integer> lines = new HashMap<>();
        List<Timing> timings = new ArrayList<>();
        Csv.read(csv, REQUIRED, OPTIONAL, row -> {
            if (timings.size() == MOST_ROWS) {
                throw new InvalidInputException(
                        "line " + row.line(), "there are more rows than the limit of " + MOST_ROWS);
            }
            Timing timing = read(row);
            String subject = timing.suite + " at " + timing.bytes + " bytes";
            Integer earlier = lines.put(subject, row.line());
            if (earlier != null) {
                throw row.problem("bytes", subject + " is also on line " + earlier + "; keep one");
            }
            timings.add(timing);
        });
        if (timings.isEmpty()) {
            throw new InvalidInputException(
                    "expected 1 to " + MOST_ROWS + " rows of measurements under the heading, not 0");
        }
        timings.sort(Comparator.comparing(Timing::suite).thenComparingInt(Timing::bytes));
        return List.copyOf(timings);
    }

    /**
     * The same code never takes more work with a shorter key, so a suite that was timed as slightly slower than its longer
     * twin counts as equal. They must be in the order that {@link #readCsv} gives.
     */
    public static List<Timing> withoutNoise(List<Timing> timings) {
        Map<String, Timing> longerKeys = new HashMap<>();
        List<Timing> evened = new ArrayList<>();
        for (int i = timings.size() - 1; i >= 0; i--) {
            Timing timing = timings.get(i);
            String twins = timing.suite.toString().replace("-" + timing.suite.keyBits() + "-", "") + timing.bytes;
            evened.add(longerKeys.merge(
                    twins,
                    timing,
                    (longer, own) -> new Timing(
                            own.suite,
                            own.bytes,
                            evened(own.sealNanos, longer.sealNanos),
                            evened(own.openNanos, longer.openNanos),
                            Math.min(own.setupNanos, longer.setupNanos),
                            own.implementation)));
        }
        return evened;
    }

    /** A larger gap means other code, as where Android's provider lacks 192-bit keys. */
    private static double evened(double own, double longer) {
        return own < longer * MOST_NOISE ? Math.min(own, longer) : own;
    }

    public static String writeCsv(List<Timing> timings) {
        List<String> heading = new ArrayList<>(REQUIRED);
        heading.addAll(OPTIONAL);
        StringBuilder csv = new StringBuilder(Csv.line(heading));
        for (Timing timing : timings) {
            csv.append(Csv.line(List.of(
                    timing.suite,
                    timing.bytes,
                    Csv.digits(timing.sealNanos),
                    Csv.digits(timing.openNanos),
                    Csv.digits(timing.setupNanos),
                    timing.implementation)));
        }
        return csv.toString();
    }

    private static Timing read(Csv.Row row) {
        Suite suite = row.parsed("suite", Suite::parse);
        double bytes = row.number("bytes", 0, Math.min(suite.maxPayloadBytes(), Envelope.MAX_PAYLOAD_BYTES));
        if (bytes != Math.rint(bytes) || row.text("bytes").endsWith(".000")) {
            throw row.problem("bytes", "expected a whole number with no thousands separator");
        }
        // A spreadsheet would take these first characters for a formula, and Csv.line would escape them.
        String note = Text.printable(row.text("implementation")).replaceFirst("^[ '=+@-]+", "");
        if (note.length() > LONGEST_NOTE) {
            throw row.problem("implementation", "expected at most " + LONGEST_NOTE + " characters");
        }
        return new Timing(
                suite,
                (int) bytes,
                row.number("sealNanos", 0.001, MOST_NANOS),
                row.number("openNanos", 0.001, MOST_NANOS),
                row.text("setupNanos").isEmpty() ? 0 : row.number("setupNanos", 0, MOST_NANOS),
                note);
    }
}
