package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/** How things stood before the changes that keys have yet to follow. States in between are never looked at. */
public final class AccessChanges {
    final Map<String, DeviceAccess> standings = new LinkedHashMap<>();

    /** The devices that have lost credentials. Their rights are broken off, even if they have others. */
    public final Set<String> interrupted = new HashSet<>();

    /** Empty for a channel that is new. */
    public final Map<String, Optional<Channel>> channels = new HashMap<>();

    /** The ids of channels whose selection may have changed. */
    final Set<String> reselected = new HashSet<>();

    /** Comes before a change to the level, description or credentials of a subject's devices. */
    public void beforeChanging(Subject subject, KeyTransaction turn) {
        for (String device : turn.devicesOf(subject)) {
            if (!standings.containsKey(device)) {
                turn.accessOf(device).ifPresent(standing -> standings.put(device, standing));
            }
        }
    }

    public void reselect(Collection<Channel> affected) {
        affected.forEach(channel -> reselected.add(channel.id()));
    }
}
