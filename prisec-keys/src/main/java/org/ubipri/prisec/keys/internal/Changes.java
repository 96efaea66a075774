package org.ubipri.prisec.keys.internal;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.Presence.Subject;
import org.ubipri.prisec.access.internal.Standing;

/** How things stood before the changes that keys have yet to follow. States in between are never looked at. */
final class Changes {
    final Map<String, Standing> standings = new LinkedHashMap<>();

    /** The devices that have lost credentials. Their rights are broken off, even if they have others. */
    final Set<String> interrupted = new HashSet<>();

    /** Empty for a channel that is new. */
    final Map<String, Optional<Channel>> channels = new HashMap<>();

    /** The ids of channels whose selection may have changed. */
    final Set<String> reselected = new HashSet<>();

    /** Comes before a change to the level, description or credentials of a subject's devices. */
    void beforeChanging(Subject subject, Turn turn) {
        for (String device : turn.devicesOf(subject)) {
            if (!standings.containsKey(device)) {
                turn.standing(device).ifPresent(standing -> standings.put(device, standing));
            }
        }
    }

    void reselect(Collection<Channel> affected) {
        affected.forEach(channel -> reselected.add(channel.id()));
    }
}
