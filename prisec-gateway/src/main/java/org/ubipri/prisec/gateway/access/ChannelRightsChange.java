package org.ubipri.prisec.gateway.access;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.access.RightsChange.Right;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Role;

/** The rights that saving a channel takes away and gives. */
record ChannelRightsChange(Set<Right> before, Set<Right> after) {
    /** Saves the channel. The caller undoes that, so the answer comes from the real rules. */
    static ChannelRightsChange ofSaving(Channel channel, Site site) {
        Set<Right> before =
                site.channel(channel.id()).map(stored -> rightsOn(stored, site)).orElse(Set.of());
        site.putChannel(channel);
        return new ChannelRightsChange(before, rightsOn(site.requireChannel(channel.id()), site));
    }

    /** A page of the rights that change, with their totals. */
    Resource describe(Page page) {
        List<Right> lost =
                before.stream().filter(right -> !after.contains(right)).toList();
        List<Right> gained =
                after.stream().filter(right -> !before.contains(right)).toList();
        return page.within(
                        Stream.concat(lost.stream(), gained.stream()).toList(),
                        right -> right.device() + "," + right.role(),
                        right -> new Resource()
                                .with("device", right.device())
                                .with("channel", right.channel())
                                .with("role", right.role())
                                .with("change", after.contains(right) ? "GAINED" : "LOST"))
                .with("rightsLost", lost.size())
                .with("rightsGained", gained.size());
    }

    private static Set<Right> rightsOn(Channel channel, Site site) {
        Rights rights = site.rights();
        Set<Right> held = new HashSet<>();
        for (String id : rights.devicesAround(channel)) {
            rights.accessOf(id)
                    .ifPresent(device -> Stream.of(Role.values())
                            .filter(role -> rights.can(role, device, channel))
                            .forEach(role -> held.add(new Right(id, channel.id(), role))));
        }
        return held;
    }
}
