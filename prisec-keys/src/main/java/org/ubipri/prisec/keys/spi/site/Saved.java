package org.ubipri.prisec.keys.spi.site;

import java.util.Optional;

/** What saving something did to the site. */
public enum Saved {
    CREATED,
    UPDATED,
    UNCHANGED;

    public static <T> Saved of(Optional<T> before, T after) {
        return before.map(old -> old.equals(after) ? UNCHANGED : UPDATED).orElse(CREATED);
    }
}
