package org.ubipri.prisec.keys.spi;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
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

    public static List<Channel> channelsListing(String id, SiteRecords records) {
        List<Channel> channels = new ArrayList<>(records.channels());
        channels.removeIf(channel -> !channel.lists(Role.READER, id) && !channel.lists(Role.WRITER, id));
        return channels;
    }

    /** The keys that nobody else can read. */
    static List<Key> keysAddressedTo(String id, Store.Transaction records) {
        List<Key> keys = new ArrayList<>();
        for (Channel channel : records.channels()) {
            if (channel.topic().isAddressed()) {
                keys.addAll(records.unrevokedKeysOn(channel.id()));
            }
        }
        keys.removeIf(key -> !key.isAddressedTo(id));
        return keys;
    }
}
