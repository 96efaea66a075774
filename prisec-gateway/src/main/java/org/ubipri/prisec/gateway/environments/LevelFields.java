package org.ubipri.prisec.gateway.environments;

import java.time.Instant;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.site.Presence;

/** Describes a level away from its own route, with where it is set and for whom. */
public final class LevelFields {
    private LevelFields() {}

    public static Resource of(Presence presence) {
        Resource level = new Resource()
                .with("environment", presence.environment())
                .with("kind", presence.subject().kind())
                .with("id", presence.subject().id());
        level.putAll(presence.toDocument());
        return level.with("endsAt", presence.isTimed() ? Instant.ofEpochMilli(presence.endsAt()) : null);
    }
}
