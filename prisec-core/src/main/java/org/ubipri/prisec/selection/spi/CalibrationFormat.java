package org.ubipri.prisec.selection.spi;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.internal.cost.LinearFit;
import org.ubipri.prisec.selection.internal.cost.Timing;
import org.ubipri.prisec.spi.text.Amounts;

/** A calibration as {@code prisec bench} prints it. */
public final class CalibrationFormat {
    private CalibrationFormat() {}

    /** One document for each suite and size. */
    public static List<Map<String, Object>> write(Calibration calibration) {
        return SelectionModel.timings(calibration).stream().map(Timing::write).collect(Collectors.toList());
    }

    /** The time a byte and the fixed time that best fit one suite's measurements, in words. */
    public static String fittedSealTime(List<Calibration.Measurement> ofSuite) {
        LinearFit line = LinearFit.fit(ofSuite.stream()
                .collect(Collectors.toMap(Calibration.Measurement::bytes, Calibration.Measurement::sealNanos)));
        return Amounts.time(line.perByte()) + " a byte + " + Amounts.time(line.fixed());
    }
}
