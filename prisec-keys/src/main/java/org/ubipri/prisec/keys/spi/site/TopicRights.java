package org.ubipri.prisec.keys.spi.site;

import java.util.List;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The topics that one device may write and read at one moment, its link aside. */
public record TopicRights(List<TopicFilter> writable, List<TopicFilter> readable) {
    public static final TopicRights NONE = new TopicRights(List.of(), List.of());

    public boolean mayWrite(String topic) {
        return writable.stream().anyMatch(filter -> filter.matches(topic));
    }

    public boolean mayRead(String topic) {
        return readable.stream().anyMatch(filter -> filter.matches(topic));
    }
}
