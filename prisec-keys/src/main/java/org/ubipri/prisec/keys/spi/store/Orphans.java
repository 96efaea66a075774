package org.ubipri.prisec.keys.spi.store;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;

/** Tells which retained values belong to a device or a channel that has been deleted. It needs no transaction. */
public interface Orphans {
    boolean include(String topic, String writer);

    static Orphans of(Collection<Channel> channels) {
        ChannelIndex deleted = ChannelIndex.of(channels);
        return (topic, writer) -> deleted.ofTopic(topic).isPresent();
    }

    /** What is on the topics that a channel has given up. */
    static Orphans ofChange(Channel before, Channel after) {
        return (topic, writer) ->
                before.topic().all().matches(topic) && !after.topic().all().matches(topic);
    }

    /** What the devices wrote, and what is on topics that have one of their ids as their writer or reader. */
    static Orphans ofDevices(Set<String> ids, Collection<Channel> channels) {
        ChannelIndex asTheyAre = ChannelIndex.of(channels);
        return (topic, writer) -> ids.contains(writer)
                || asTheyAre.ofTopic(topic).stream()
                        .flatMap(channel -> channel.topic().devicesNamedIn(topic))
                        .anyMatch(ids::contains);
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
        ChannelIndex channels = ChannelIndex.of(records.channels());
        return (topic, writer) -> deleted.contains(writer)
                || (present.contains(writer) && channels.ofTopic(topic).isEmpty());
    }
}
