package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.selection.internal.device.Radio;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.util.LinearFit;

/** What it costs to send an envelope. */
public record RadioCost(Radio radio, LinearFit microjoules, LinearFit nanos, Citation citation) {
    private static final List<RadioCost> ALL = DataFiles.table(
            "radios.csv",
            "radio,microjoulesPerByte,microjoulesPerMessage,kilobitsPerSecond,"
                    + "grade,source,locator,implementation,derivation",
            RadioCost::read);

    /** Empty for a device with no radio. */
    public static Optional<RadioCost> of(Radio radio) {
        return ALL.stream().filter(cost -> cost.radio == radio).findFirst();
    }

    private static RadioCost read(Csv.Row row) {
        String figure = row.text("microjoulesPerByte") + " µJ a byte at " + row.text("kilobitsPerSecond")
                + " kbit/s, from " + row.text("derivation");
        return new RadioCost(
                row.parsed("radio", Radio::parse),
                new LinearFit(row.number("microjoulesPerByte", 0, 1e9), row.number("microjoulesPerMessage", 0, 1e9)),
                new LinearFit(8e6 / row.number("kilobitsPerSecond", 0.001, 1e9), 0),
                new Citation(
                        figure,
                        row.parsed("grade", Grade::parse),
                        row.parsed("source", Source::byId).id(),
                        row.text("locator"),
                        row.text("implementation")));
    }
}
