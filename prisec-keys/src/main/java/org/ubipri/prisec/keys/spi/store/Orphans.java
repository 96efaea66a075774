package org.ubipri.prisec.keys.spi.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.site.TopicSet;

/** Tells which retained values belong to a device or a channel that has been deleted. It needs no transaction. */
public interface Orphans {
    boolean include(String topic, String writer);

    static Orphans of(Channel channel) {
        return (topic, writer) -> channel.topic().all().matches(topic);
    }

    /** What is on the topics that a channel has given up. */
    static Orphans ofChange(Channel before, Channel after) {
        return (topic, writer) ->
                of(before).include(topic, writer) && !of(after).include(topic, writer);
    }

    /** What the device wrote, and what is on topics that have its id as their writer or reader. */
    static Orphans ofDevice(String id, Collection<Channel> channels) {
        List<TopicSet> own = new ArrayList<>();
        for (Channel channel : channels) {
            for (Role role : Role.values()) {
                if (channel.topic().names(role)) {
                    own.add(channel.topic().allOf(role, id));
                }
            }
        }
        return (topic, writer) -> writer.equals(id) || matchesAny(own, topic);
    }

    /** A writer that the records know nothing of keeps its values, so that opening the wrong database loses none. */
    static Orphans leftBy(Set<String> writers, SiteRecords records) {
        Set<String> present = new HashSet<>();
        Set<String> deleted = new HashSet<>();
        for (String writer : writers) {
            if (records.device(writer).isPresent()) {
                present.add(writer);
            } else if (records.nextKeyIdAtDeletionOf(writer) > 0) {
                deleted.add(writer);
            }
        }
        List<TopicSet> channels = new ArrayList<>();
        records.channels().forEach(channel -> channels.add(channel.topic().all()));
        return (topic, writer) ->
                deleted.contains(writer) || (present.contains(writer) && !matchesAny(channels, topic));
    }

    private static boolean matchesAny(List<TopicSet> filters, String topic) {
        return filters.stream().anyMatch(filter -> filter.matches(topic));
    }
}
