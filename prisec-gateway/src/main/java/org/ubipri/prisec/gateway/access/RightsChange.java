package org.ubipri.prisec.gateway.access;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Audience;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;

/** The rights that a change takes away and gives. */
record RightsChange(Set<Right> lost, List<Right> gained) {
    record Right(String device, String channel, Role role) {}

    /**
     * Makes the change. The caller undoes it, so the answer comes from the real rules.
     *
     * @param devices those whose own rights it may change
     * @param rights asked before and after
     */
    static RightsChange ofMaking(Runnable change, Collection<String> devices, Supplier<Rights> rights, Site site) {
        Set<Right> before = rightsOf(devices, rights.get(), site);
        Audience audience = new Audience(rights.get(), devices);
        change.run();
        Set<Right> after = rightsOf(devices, rights.get(), site);
        Set<Right> lost = Stream.concat(
                        before.stream().filter(right -> !after.contains(right)),
                        audience.lostUnder(rights.get()).stream()
                                .map(reader -> new Right(reader.device(), reader.channel(), Role.READER)))
                .collect(Collectors.toSet());
        return new RightsChange(
                lost,
                after.stream()
                        .filter(right -> !before.contains(right) && !lost.contains(right))
                        .toList());
    }

    private static Set<Right> rightsOf(Collection<String> ids, Rights rights, Site site) {
        Set<Right> held = new HashSet<>();
        List<DeviceAccess> devices =
                ids.stream().flatMap(id -> rights.accessOf(id).stream()).toList();
        for (DeviceAccess device : devices) {
            for (Channel channel : site.records().channels()) {
                Stream.of(Role.values())
                        .filter(role -> rights.can(role, device, channel))
                        .forEach(role -> held.add(new Right(device.id(), channel.id(), role)));
            }
        }
        return held;
    }
}
