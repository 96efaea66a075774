package org.ubipri.prisec.selection.spi.evidence;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/** How far a figure can be trusted for the device in question, best first. */
public enum Grade {
    MEASURED_HERE("measured here"),
    MEASURED_ON_PLATFORM("measured on the platform"),
    ESTIMATED("estimated"),
    ORDERING_ONLY("ordering only"),
    NO_EVIDENCE("no evidence");

    private final String words;

    Grade(String words) {
        this.words = words;
    }

    static Grade parse(String name) {
        return Names.find("grade", name, List.of(values()), Map.of());
    }

    /** A published number is either a measurement on its platform or an estimate. */
    static Grade ofFigure(String name) {
        return Names.find("grade", name, List.of(MEASURED_ON_PLATFORM, ESTIMATED), Map.of());
    }

    @Override
    public String toString() {
        return words;
    }
}
