package org.ubipri.prisec.keys.spi.site;

import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * All that decides one device's rights at one moment.
 *
 * @param link null while the device has none
 * @param hasCredentials whether it has a link or an OSCORE context
 * @param presences by environment: the device's own where it has one, else its owner's
 */
public record DeviceAccess(
        Device device, @Nullable LinkState link, boolean hasCredentials, Map<String, Presence> presences) {
    /** The checks that a right must pass, in order. */
    public enum Check {
        CREDENTIALS,
        LEVEL,
        LISTED,
        TOPIC
    }

    public String id() {
        return device.id();
    }

    public DeviceAccess withoutCredentials() {
        return new DeviceAccess(device, null, false, presences);
    }

    public AccessLevel levelIn(String environment) {
        Presence presence = presences.get(environment);
        return presence == null ? AccessLevel.BLOCKED : presence.level();
    }

    /** Whether the device has this role on any topic of the channel. */
    public boolean is(Role role, Channel channel) {
        return failedCheck(role, channel) == null;
    }

    /** Whether it has the role on all of {@code topics}. */
    public boolean is(Role role, Channel channel, TopicFilter topics) {
        return failedCheck(role, channel, topics).isEmpty();
    }

    public Optional<Check> failedCheck(Role role, Channel channel, TopicFilter topics) {
        Check failed = failedCheck(role, channel);
        if (failed == null && !channel.topic().topicsOf(role, id()).covers(topics)) {
            return Optional.of(Check.TOPIC);
        }
        return Optional.ofNullable(failed);
    }

    /** The suites that it implements and whose keys may travel on its link, which needs a key no shorter. */
    public Set<Suite> suites() {
        Set<Suite> suites = EnumSet.noneOf(Suite.class);
        for (Suite suite : device.narrowedProfile().suites()) {
            if (link == null || suite.keyBits() <= link.suite().keyBits()) {
                suites.add(suite);
            }
        }
        return suites;
    }

    /** Whether its client's last request showed that this channel will answer it with NEEDS_PROOF. */
    public boolean lacksProofsFor(Channel channel) {
        return channel.proveWriter() && link != null && link.abilities() == Abilities.PLAIN_ONLY;
    }

    /** Only such a reader can change what writers are given. */
    public boolean lacksSomeSuite() {
        return suites().size() < Suite.values().length;
    }

    private @Nullable Check failedCheck(Role role, Channel channel) {
        if (!hasCredentials) {
            return Check.CREDENTIALS;
        }
        if (!levelIn(channel.environment()).isAtLeast(channel.leastLevel(role))) {
            return Check.LEVEL;
        }
        Set<String> listed = channel.listed(role);
        String owner = device.owner();
        return listed == null || listed.contains(id()) || (owner != null && listed.contains(owner))
                ? null
                : Check.LISTED;
    }
}
