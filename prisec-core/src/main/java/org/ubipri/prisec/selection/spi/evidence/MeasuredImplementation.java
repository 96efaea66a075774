package org.ubipri.prisec.selection.spi.evidence;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.internal.cost.Cost;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.suite.Suite;

/** One of PRISEC's own implementations as it was measured on one platform, and the devices for which that stands. */
public final class MeasuredImplementation {
    /** How the name of a study ends if its AES suites ran on an engine. */
    public static final String WITH_ENGINE = " with an AES engine";

    private static final List<MeasuredImplementation> ALL = DataFiles.table(
            "implementations.csv",
            "implementation,architectures,aesInstructions,platform,calibration",
            MeasuredImplementation::new);

    private final Implementation implementation;
    private final List<Architecture> architectures;
    private final String aesInstructions;
    private final MeasuredPlatform platform;
    private final String calibration;
    private @Nullable Study study;

    private MeasuredImplementation(Csv.Row row) {
        implementation = row.parsed("implementation", Implementation::parse);
        architectures = DataFiles.list(row, "architectures", Architecture::parse);
        aesInstructions = row.text("aesInstructions");
        platform = row.parsed("platform", MeasuredPlatform::byId);
        calibration = row.text("calibration");
    }

    /** The figures of the code that the device runs; null if that is unknown, or was measured on nothing like it. */
    public static @Nullable Evidence of(Hardware device) {
        boolean onlyC = device.aesEngine()
                && device.architecture().isMicrocontroller()
                && device.implementation() == Implementation.UNKNOWN;
        return find(onlyC ? Implementation.C : device.implementation(), device.architecture(), device);
    }

    /** Figures that tell roughly how dear messages are for any device, where its own evidence only ranks suites. */
    public static @Nullable Evidence standInFor(Hardware device) {
        return device.architecture().isMicrocontroller()
                ? find(Implementation.C, device.architecture(), device)
                : find(Implementation.JAVA_FAST, Architecture.X86_64, device);
    }

    /** The device's own platform comes first, and otherwise the first row that fits. */
    private static @Nullable Evidence find(Implementation implementation, Architecture architecture, Hardware device) {
        MeasuredImplementation found = null;
        for (MeasuredImplementation row : ALL) {
            boolean fits = row.implementation == implementation
                    && row.architectures.contains(architecture)
                    && !row.aesInstructions.equals(String.valueOf(!device.aesInstructions()));
            if (fits && (found == null || row.platform.id().equals(device.platform()))) {
                found = row;
            }
        }
        return found == null
                ? null
                : new Evidence(
                        found.platform, List.of(device.aesEngine() ? found.withEngine() : found.study()), List.of());
    }

    private synchronized Study study() {
        if (study == null) {
            study = calibration.isEmpty() ? studiesOfPlatform().get(0) : Evidence.calibration(calibration);
        }
        return study;
    }

    /** The study with an engine has only the AES suites, and the others cost what they do without one. */
    private Study withEngine() {
        Study software = study();
        for (Study engine : studiesOfPlatform()) {
            if (engine.implementation().equals(software.implementation() + WITH_ENGINE)) {
                Map<Quantity, Map<Suite, Cost>> costs = new EnumMap<>(Quantity.class);
                for (Quantity quantity : Quantity.values()) {
                    Map<Suite, Cost> merged = new EnumMap<>(Suite.class);
                    merged.putAll(software.costsIn(quantity));
                    merged.putAll(engine.costsIn(quantity));
                    costs.put(quantity, merged);
                }
                return new Study(engine.source(), engine.implementation(), costs);
            }
        }
        return software;
    }

    private List<Study> studiesOfPlatform() {
        return Evidence.nearest(platform.id()).get(0).studies();
    }
}
