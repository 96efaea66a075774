package org.ubipri.prisec.cli.selection;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.util.LinearFit;

/** A calibration as {@code prisec bench} prints it. */
final class CalibrationFormat {
    private CalibrationFormat() {}

    /** One document for each suite and size. */
    static List<Map<String, Object>> write(Calibration calibration) {
        return calibration.measurements().stream()
                .map(CalibrationFormat::document)
                .collect(Collectors.toList());
    }

    /** The time a byte and the fixed time that best fit one suite's measurements, in words. */
    static String fittedSealTime(List<Calibration.Measurement> ofSuite) {
        LinearFit line = LinearFit.fit(ofSuite.stream()
                .collect(Collectors.toMap(Calibration.Measurement::bytes, Calibration.Measurement::sealNanos)));
        return Amounts.time(line.perByte()) + " a byte + " + Amounts.time(line.fixed());
    }

    private static Map<String, Object> document(Calibration.Measurement measured) {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("suite", measured.suite().toString());
        document.put("bytes", measured.bytes());
        document.put("sealNanos", new BigDecimal(Csv.digits(measured.sealNanos())));
        document.put("openNanos", new BigDecimal(Csv.digits(measured.openNanos())));
        document.put("setupNanos", new BigDecimal(Csv.digits(measured.setupNanos())));
        return document;
    }
}
