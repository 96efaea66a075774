package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import org.ubipri.prisec.spi.text.Csv;

/** One published value, with the digits and the unit of its source. */
public record Figure(
        String source,
        String platform,
        String implementation,
        String locator,
        Grade grade,
        String cipher,
        String keyBits,
        String mode,
        Metric metric,
        String bytes,
        String value,
        String unit) {

    static final String HEADING =
            "source,platform,implementation,locator,grade,cipher,keyBits,mode,metric,bytes,value,unit";

    /** The figures that selection ranks by. Each is from a platform that a profile can name. */
    static Figure readRanked(Csv.Row row) {
        Figure figure = read(row, row.parsed("platform", MeasuredPlatform::byId).id());
        DataFiles.required(row, "mode");
        if (figure.metric.isPoint() && figure.bytes.isEmpty()) {
            throw row.problem("bytes", "a " + figure.metric + " needs the payload size that it was measured at");
        }
        if (figure.needsClock() && MeasuredPlatform.byId(figure.platform).clockMhz() == 0) {
            throw row.problem("unit", figure.unit + " need the platform's clockMhz in platforms.csv");
        }
        return figure;
    }

    /** The figures that are only shown. */
    public static List<Figure> reference() {
        return DataFiles.table("reference.csv", HEADING, row -> read(row, DataFiles.required(row, "platform")));
    }

    private static Figure read(Csv.Row row, String platform) {
        Metric metric = row.parsed("metric", Metric::parse);
        row.parsed("unit", metric::factor);
        row.number("value", 0.0001, 1e12);
        return new Figure(
                row.parsed("source", Source::byId).id(),
                platform,
                DataFiles.required(row, "implementation"),
                DataFiles.required(row, "locator"),
                row.parsed("grade", Grade::ofFigure),
                row.parsed("cipher", CipherName::of).name(),
                row.parsed("keyBits", DataFiles::wholeOrEmpty),
                row.text("mode").isEmpty() ? "" : row.parsed("mode", Mode::nameOf),
                metric,
                row.parsed("bytes", DataFiles::wholeOrEmpty),
                row.text("value"),
                row.text("unit"));
    }

    /** An instruction counts as one cycle. */
    private boolean needsClock() {
        return unit.startsWith("cycles") || unit.equals("instructions");
    }

    /** The value in the unit of its metric's quantity. */
    double cost(double clockMhz) {
        double converted = Double.parseDouble(value) * metric.factor(unit) / (needsClock() ? clockMhz : 1);
        return switch (metric) {
            case THROUGHPUT -> Integer.parseInt(bytes) / converted;
            case RELATIVE_SPEED -> 1 / converted;
            default -> converted;
        };
    }
}
