package org.ubipri.prisec.keys.spi.access;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.AllDevices;
import org.ubipri.prisec.suite.Suite;

/**
 * What another policy would do to one device on one channel. A reader is listed when it would be locked out of the
 * channel, or of what one of its writers seals.
 *
 * @param before a writer's suite now, for a payload like its last; null if it has none, and for a reader
 * @param after likewise under the other policy
 */
public record PolicyEffect(
        String device,
        String channel,
        Role role,
        @Nullable Suite before,
        @Nullable Suite after) {
    public boolean lockedOut() {
        return after == null;
    }

    public static List<PolicyEffect> ofChanging(SiteView now, SiteView then) {
        Rights before = new Rights(now);
        Rights after = new Rights(then);
        List<PolicyEffect> effects = new ArrayList<>();
        List<String> writers = new ArrayList<>();
        Set<Audience.Reader> lockedOut = new HashSet<>();
        for (Device each : AllDevices.in(now.records())) {
            DeviceAccess device = now.accessOf(each);
            writers.add(device.id());
            for (Channel channel : now.records().channels()) {
                if (device.is(Role.WRITER, channel)) {
                    Suite was = before.writing(channel, device).suite().orElse(null);
                    Suite is = after.writing(channel, device).suite().orElse(null);
                    if (was != is) {
                        effects.add(new PolicyEffect(device.id(), channel.id(), Role.WRITER, was, is));
                    }
                }
                if (before.can(Role.READER, device, channel) && !after.can(Role.READER, device, channel)) {
                    lockedOut.add(new Audience.Reader(device.id(), channel.id()));
                }
            }
        }
        lockedOut.addAll(new Audience(before, writers).lostUnder(after));
        lockedOut.forEach(
                reader -> effects.add(new PolicyEffect(reader.device(), reader.channel(), Role.READER, null, null)));
        effects.sort(Comparator.comparing(PolicyEffect::device)
                .thenComparing(PolicyEffect::channel)
                .thenComparing(PolicyEffect::role));
        return effects;
    }
}
