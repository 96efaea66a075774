package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import org.ubipri.prisec.selection.internal.device.Architecture;

/** What is taken for granted about a device whose profile gives little more than its architecture. */
public record ArchitectureDefaults(
        Architecture architecture,
        MeasuredPlatform similarWithAes,
        MeasuredPlatform similarWithoutAes,
        int usualBytes,
        double activeMilliwatts) {

    private static final List<ArchitectureDefaults> ALL = DataFiles.table(
            "architectures.csv",
            "architecture,similarWithAes,similarWithoutAes,usualBytes,assumedActiveMilliwatts",
            row -> new ArchitectureDefaults(
                    row.parsed("architecture", Architecture::parse),
                    row.parsed("similarWithAes", MeasuredPlatform::byId),
                    row.parsed("similarWithoutAes", MeasuredPlatform::byId),
                    (int) row.number("usualBytes", 1, 1e6),
                    row.number("assumedActiveMilliwatts", 1, 1e6)));

    public static ArchitectureDefaults of(Architecture architecture) {
        return ALL.stream()
                .filter(defaults -> defaults.architecture == architecture)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("architectures.csv has no row for " + architecture));
    }
}
