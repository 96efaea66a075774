package org.ubipri.prisec.keys.spi.site;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.spi.protocol.Abilities;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.suite.Suite;

/**
 * All that decides one device's rights at one moment.
 *
 * @param link null while the device has none
 * @param hasCredentials whether it has a link or an OSCORE context
 * @param groups its owner's
 * @param presences by environment, the level that counts
 */
public record DeviceAccess(
        Device device,
        @Nullable LinkState link,
        boolean hasCredentials,
        List<String> groups,
        Map<String, Presence> presences) {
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
        return new DeviceAccess(device, null, false, groups, presences);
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

    /** Whether the channel has no list for the role, or one that admits the device. */
    public boolean passesList(Role role, Channel channel) {
        return channel.listed(role) == null || channel.lists(role, id()) || isListedByOwner(role, channel);
    }

    /** The entries by which a channel's list admits it. */
    List<String> listEntries() {
        List<String> entries = new ArrayList<>(List.of(id()));
        String owner = device.owner();
        if (owner != null) {
            entries.add(owner);
            groups.forEach(group -> entries.add(Group.listEntry(group)));
        }
        return entries;
    }

    /** Whether the list for the role names its owner, or one of the owner's groups. */
    public boolean isListedByOwner(Role role, Channel channel) {
        String owner = device.owner();
        return owner != null
                && (channel.lists(role, owner)
                        || groups.stream().anyMatch(group -> channel.lists(role, Group.listEntry(group))));
    }

    /** The suites that it implements and whose keys may travel on its link, which needs a key no shorter. */
    public Set<Suite> suites() {
        Set<Suite> suites = EnumSet.noneOf(Suite.class);
        suites.addAll(declaredProfile().suites());
        suites.removeIf(suite -> link != null && suite.keyBits() > link.suite().keyBits());
        return suites;
    }

    /** Its profile with its client's implementation, and only those of the device's suites that its client has. */
    public DeviceProfile declaredProfile() {
        return link == null ? device.narrowedProfile() : link.narrow(device.narrowedProfile());
    }

    /** Whether it has the same suites at the same costs in both states. */
    public boolean hasCostsOf(DeviceAccess other) {
        return hasLowBattery() == other.hasLowBattery()
                && declaredProfile().equals(other.declaredProfile())
                && suites().equals(other.suites());
    }

    public boolean hasLowBattery() {
        return link != null && link.lowBattery();
    }

    public Optional<Set<Suite>> declaredSuites() {
        return Optional.ofNullable(link).map(LinkState::declaredSuites);
    }

    /** The device as one of its programs sees it, which has these suites, or for null all. */
    public DeviceAccess declaring(@Nullable Set<Suite> suites) {
        DeclaredSuites own = suites == null ? null : new DeclaredSuites(suites, 0);
        return new DeviceAccess(device, link == null ? null : link.declaring(own), hasCredentials, groups, presences);
    }

    /** As if its client had not said which implementation it is. */
    public DeviceAccess unreported() {
        return new DeviceAccess(
                device, link == null ? null : link.running(Implementation.UNKNOWN), hasCredentials, groups, presences);
    }

    /** Whether its client's last request showed that this channel will answer it with NEEDS_PROOF. */
    public boolean lacksProofsFor(Channel channel) {
        return channel.proveWriter() && link != null && link.abilities() == Abilities.PLAIN_ONLY;
    }

    /** Only such a reader can rule out a suite for writers. */
    public boolean narrowsSuites() {
        return suites().size() < Suite.values().length;
    }

    private @Nullable Check failedCheck(Role role, Channel channel) {
        if (!hasCredentials) {
            return Check.CREDENTIALS;
        }
        if (!levelIn(channel.environment()).isAtLeast(channel.leastLevel(role))) {
            return Check.LEVEL;
        }
        return passesList(role, channel) ? null : Check.LISTED;
    }
}
