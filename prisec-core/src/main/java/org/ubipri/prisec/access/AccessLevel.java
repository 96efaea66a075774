package org.ubipri.prisec.access;

import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.text.Names;

/** What UbiPri lets a user do in one environment, lowest first. No level is a right to administer PRISEC. */
public enum AccessLevel {
    BLOCKED,
    GUEST,
    BASIC,
    ADVANCED,
    ADMIN;

    private static final Map<String, AccessLevel> UBIPRI_SPELLINGS =
            Map.of("1", BLOCKED, "2", GUEST, "3", BASIC, "4", ADVANCED, "5", ADMIN, "Administrative", ADMIN);

    /** Reads a name in any letter case, or UbiPri's own: {@code Administrative}, and 1 to 5. */
    public static AccessLevel parse(String name) {
        return Names.find("access level", name, List.of(values()), UBIPRI_SPELLINGS);
    }

    public boolean isAtLeast(AccessLevel other) {
        return compareTo(other) >= 0;
    }
}
