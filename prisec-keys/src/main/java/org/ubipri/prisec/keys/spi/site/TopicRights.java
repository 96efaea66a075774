package org.ubipri.prisec.keys.spi.site;

import java.util.List;

/** The topics that one device may write and read at one moment, its link aside. */
public record TopicRights(List<TopicSet> writable, List<TopicSet> readable) {
    public static final TopicRights NONE = new TopicRights(List.of(), List.of());

    public boolean mayWrite(String topic) {
        return writable.stream().anyMatch(topics -> topics.matches(topic));
    }

    public boolean mayRead(String topic) {
        return readable.stream().anyMatch(topics -> topics.matches(topic));
    }
}
