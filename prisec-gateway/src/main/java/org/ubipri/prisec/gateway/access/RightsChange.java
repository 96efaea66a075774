package org.ubipri.prisec.gateway.access;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Audience;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;

/** The rights that a change to one user or device takes away and gives. */
record RightsChange(Set<Right> lost, List<Right> gained) {
    record Right(String device, String channel, Role role) {}

    /** Makes the change. The caller undoes it, so the answer comes from the real rules. */
    static RightsChange ofMaking(Consumer<Site> change, Subject subject, Site site) {
        Set<Right> before = rightsOf(subject, site);
        Audience audience = new Audience(site.rights(), site.rights().devicesOf(subject));
        change.accept(site);
        Set<Right> after = rightsOf(subject, site);
        Set<Right> lost = Stream.concat(
                        before.stream().filter(right -> !after.contains(right)),
                        audience.lostUnder(site.rights()).stream()
                                .map(reader -> new Right(reader.device(), reader.channel(), Role.READER)))
                .collect(Collectors.toSet());
        return new RightsChange(
                lost,
                after.stream()
                        .filter(right -> !before.contains(right) && !lost.contains(right))
                        .toList());
    }

    private static Set<Right> rightsOf(Subject subject, Site site) {
        Rights rights = site.rights();
        Set<Right> held = new HashSet<>();
        List<DeviceAccess> devices = rights.devicesOf(subject).stream()
                .flatMap(id -> rights.accessOf(id).stream())
                .toList();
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
