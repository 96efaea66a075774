package org.ubipri.prisec.selection.spi.evidence;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.cost.Timing;

/**
 * All that is known about one platform, most trusted first.
 *
 * @param claims one list for each source
 */
public record Evidence(MeasuredPlatform platform, List<Study> studies, List<List<Ordering.Claim>> claims) {
    public static final List<Figure> FIGURES = DataFiles.table("figures.csv", Figure.HEADING, Figure::readRanked);

    private static final Map<String, List<Evidence>> CHAINS = new ConcurrentHashMap<>();

    /** The evidence about a platform, then that about the platforms like it. */
    public static List<Evidence> nearest(String platformId) {
        return CHAINS.computeIfAbsent(platformId, id -> {
            MeasuredPlatform platform = MeasuredPlatform.byId(id);
            List<Evidence> chain = new ArrayList<>(List.of(of(platform)));
            platform.similar().forEach(similar -> chain.add(of(MeasuredPlatform.byId(similar))));
            return List.copyOf(chain);
        });
    }

    static Study calibration(String name) {
        String file = "evidence/calibrations/" + name;
        return Study.of(Timing.withoutNoise(Timing.readCsv(DataFiles.text(file))), "device-profiles/" + file);
    }

    private static Evidence of(MeasuredPlatform platform) {
        List<Study> studies = new ArrayList<>();
        if (!platform.calibration().isEmpty()) {
            studies.add(calibration(platform.calibration()));
        }
        Map<List<String>, List<Figure>> byStudy = new LinkedHashMap<>();
        for (Figure figure : FIGURES) {
            if (figure.platform().equals(platform.id())) {
                byStudy.computeIfAbsent(List.of(figure.source(), figure.implementation()), unused -> new ArrayList<>())
                        .add(figure);
            }
        }
        byStudy.values().forEach(figures -> studies.add(new StudyReader(figures, platform.clockMhz()).read()));
        Map<String, List<Ordering.Claim>> bySource = new LinkedHashMap<>();
        for (Ordering ordering : Ordering.ALL) {
            if (ordering.platforms().contains(platform.id())) {
                bySource.computeIfAbsent(ordering.source(), unused -> new ArrayList<>())
                        .addAll(ordering.claims());
            }
        }
        return new Evidence(platform, List.copyOf(studies), List.copyOf(bySource.values()));
    }
}
