package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/**
 * Hardware that there is evidence about.
 *
 * @param clockMhz 0 if its figures should not be scaled to another clock
 * @param similar the platforms whose evidence fills its gaps, nearest first
 * @param calibration a file that {@code prisec bench} wrote on it, or empty
 * @param cpuinfoModel how the Model line of /proc/cpuinfo starts on it, or empty
 */
public record MeasuredPlatform(
        String id, String name, double clockMhz, List<String> similar, String calibration, String cpuinfoModel) {
    private static final List<MeasuredPlatform> ALL = DataFiles.table(
            "platforms.csv",
            "platform,name,clockMhz,similar,calibration,cpuinfoModel",
            row -> new MeasuredPlatform(
                    row.text("platform"),
                    row.text("name"),
                    DataFiles.numberOrZero(row, "clockMhz"),
                    DataFiles.list(row.text("similar")),
                    row.text("calibration"),
                    row.text("cpuinfoModel")));

    public static List<MeasuredPlatform> all() {
        return List.copyOf(ALL);
    }

    public static MeasuredPlatform byId(String id) {
        return Names.find("platform", id, ALL, Map.of());
    }

    @Override
    public String toString() {
        return id;
    }
}
