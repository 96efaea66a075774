package org.ubipri.prisec.gateway.status;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The devices that are connected to this gateway at one moment.
 *
 * @param overMqtt each with when it last sent anything; empty with an outside broker, which does not tell
 */
public record Connections(Optional<Map<String, Long>> overMqtt, Set<String> overCoap) {
    /** The REST server starts beside the transports, and asks for them later. */
    public interface Source {
        Connections get();
    }

    /** Null if it may be connected to an outside broker or to another gateway. */
    @Nullable
    Boolean has(String device) {
        return overCoap.contains(device)
                ? Boolean.TRUE
                : overMqtt.map(devices -> devices.containsKey(device)).orElse(null);
    }

    Set<String> all() {
        Set<String> devices = new HashSet<>(overCoap);
        overMqtt.map(Map::keySet).ifPresent(devices::addAll);
        return devices;
    }
}
