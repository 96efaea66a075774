package org.ubipri.prisec.gateway.environments;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Presence;

/** The field {@code afterwards}, which says what follows a timed level. */
public final class AfterwardsField {
    private AfterwardsField() {}

    /** Null for a level with no end. */
    public static @Nullable Resource of(Presence presence, Site site) {
        return site.levels()
                .after(presence)
                .map(next -> new Resource().with("level", next.level()).with("source", next.source()))
                .orElse(null);
    }
}
