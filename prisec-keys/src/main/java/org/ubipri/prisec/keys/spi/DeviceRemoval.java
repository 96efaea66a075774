package org.ubipri.prisec.keys.spi;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.SiteRecords;
import org.ubipri.prisec.keys.spi.store.Store;

/** Finds what names a device by its id, and so would pass to a later device of that id. */
public final class DeviceRemoval {
    private DeviceRemoval() {}

    /** Users are not registered, so a user is whoever owns a device, has a level or is in a group. */
    public static boolean isUser(String id, SiteRecords records) {
        return !records.devicesOwnedBy(id).isEmpty()
                || !records.presencesOf(Subject.user(id)).isEmpty()
                || !records.groups().groupsOf(id).isEmpty();
    }

    /** The channels that list any of these devices, as they are without them. An entry that also names a user stays. */
    static List<Channel> channelsWithout(Set<String> ids, SiteRecords records) {
        Set<String> entries = new HashSet<>();
        Map<String, Channel> listing = new TreeMap<>();
        for (String id : ids) {
            List<Channel> channels = records.channelIndex().listing(id);
            if (!channels.isEmpty() && !isUser(id, records)) {
                entries.add(id);
                channels.forEach(channel -> listing.put(channel.id(), channel));
            }
        }
        return listing.values().stream()
                .map(channel -> channel.without(entries))
                .collect(Collectors.toList());
    }

    /** The keys that nobody else can read. */
    static List<Key> keysAddressedTo(Set<String> ids, Store.Transaction records) {
        List<Key> keys = new ArrayList<>();
        for (Channel channel : records.channels()) {
            if (channel.topic().isAddressed()) {
                keys.addAll(records.unrevokedKeysOn(channel.id()));
            }
        }
        keys.removeIf(key -> key.channel()
                .topic()
                .addressee(key.scope())
                .filter(ids::contains)
                .isEmpty());
        return keys;
    }
}
