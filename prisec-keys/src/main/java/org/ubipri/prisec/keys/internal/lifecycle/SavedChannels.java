package org.ubipri.prisec.keys.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;

/** The channels that have been saved since keys last followed, as they were then and as they are now. */
final class SavedChannels {
    private final Map<String, Channel> were = new HashMap<>();
    private final Map<String, Channel> are = new TreeMap<>();
    private final ChannelIndex before = new ChannelIndex();
    private final ChannelIndex after = new ChannelIndex();

    /** {@code replaced} is empty for a channel that is new. */
    void add(Channel channel, Optional<Channel> replaced) {
        if (are.put(channel.id(), channel) == null && replaced.isPresent()) {
            were.put(channel.id(), replaced.get());
            before.put(replaced.get());
        }
        after.put(channel);
    }

    boolean has(String id) {
        return are.containsKey(id);
    }

    /** Those that are not new, as they are now. */
    List<Channel> changed() {
        List<Channel> changed = new ArrayList<>(are.values());
        changed.removeIf(channel -> !were.containsKey(channel.id()));
        return changed;
    }

    /** Where they were or are. */
    Set<String> environments() {
        return Stream.concat(were.values().stream(), are.values().stream())
                .map(Channel::environment)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Whether a device had a role on one of them, or has. */
    boolean concern(DeviceAccess was, DeviceAccess is) {
        return before.admits(was) || after.admits(is);
    }

    /** Those that a device read, as they are now. */
    List<Channel> readBefore(DeviceAccess was) {
        return before.withRole(Role.READER, was).stream()
                .map(channel -> requireNonNull(are.get(channel.id())))
                .collect(Collectors.toList());
    }

    List<Channel> readNow(DeviceAccess is) {
        return after.withRole(Role.READER, is);
    }
}
