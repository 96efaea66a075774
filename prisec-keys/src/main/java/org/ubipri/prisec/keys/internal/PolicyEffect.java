package org.ubipri.prisec.keys.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.Device;
import org.ubipri.prisec.access.internal.Role;
import org.ubipri.prisec.access.internal.Standing;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * What another policy would do to one device on one channel. A reader is listed only when it would be locked out.
 *
 * @param before a writer's suite now, for a payload of the usual size; null if it has none, and for a reader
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

    static List<PolicyEffect> ofChanging(Turn now, Turn then) {
        SuiteChoice before = new SuiteChoice(now);
        SuiteChoice after = new SuiteChoice(then);
        List<PolicyEffect> effects = new ArrayList<>();
        for (Device device : AllDevices.in(now.records())) {
            Standing standing = now.standing(device);
            for (Channel channel : now.records().channels()) {
                onWriter(standing, channel, before, after).ifPresent(effects::add);
                onReader(standing, channel, before, after).ifPresent(effects::add);
            }
        }
        return effects;
    }

    private static Optional<PolicyEffect> onWriter(
            Standing device, Channel channel, SuiteChoice before, SuiteChoice after) {
        if (!device.is(Role.WRITER, channel)) {
            return Optional.empty();
        }
        TopicFilter scope = channel.topic().topicsOf(Role.WRITER, device.id());
        Suite was = before.suiteFor(channel, device, scope, 0).orElse(null);
        Suite is = after.suiteFor(channel, device, scope, 0).orElse(null);
        return was == is
                ? Optional.empty()
                : Optional.of(new PolicyEffect(device.id(), channel.id(), Role.WRITER, was, is));
    }

    private static Optional<PolicyEffect> onReader(
            Standing device, Channel channel, SuiteChoice before, SuiteChoice after) {
        if (!device.is(Role.READER, channel)) {
            return Optional.empty();
        }
        TopicFilter topics = channel.topic().topicsOf(Role.READER, device.id());
        return before.canServe(channel, topics, device) && !after.canServe(channel, topics, device)
                ? Optional.of(new PolicyEffect(device.id(), channel.id(), Role.READER, null, null))
                : Optional.empty();
    }
}
