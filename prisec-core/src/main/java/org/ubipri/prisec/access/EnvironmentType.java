package org.ubipri.prisec.access;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/** The kind of place that a device is in. */
public enum EnvironmentType {
    PRIVATE,
    PUBLIC,
    RESTRICTED;

    private static final Map<String, EnvironmentType> UBIPRI_SPELLINGS =
            Map.of("1", RESTRICTED, "2", PRIVATE, "3", PUBLIC, "Restrict", RESTRICTED);

    /** Reads a name in any letter case, or UbiPri's own: {@code Restrict}, and 1 restricted, 2 private, 3 public. */
    public static EnvironmentType parse(String name) {
        return Names.find("environment type", name, List.of(values()), UBIPRI_SPELLINGS);
    }
}
