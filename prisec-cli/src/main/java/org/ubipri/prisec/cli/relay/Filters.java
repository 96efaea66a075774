package org.ubipri.prisec.cli.relay;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The topics that go one way. No two filters share a topic, or its messages would be relayed twice. */
record Filters(List<TopicFilter> each) {
    static Filters parse(List<String> texts) {
        List<TopicFilter> kept = new ArrayList<>();
        for (String text : texts) {
            TopicFilter filter = TopicFilter.parse(text);
            for (TopicFilter other : kept) {
                if (filter.overlaps(other)) {
                    throw new InvalidInputException(Text.quote(text) + " overlaps " + Text.quote(other.toString())
                            + "; give one filter that covers both");
                }
            }
            kept.add(filter);
        }
        return new Filters(List.copyOf(kept));
    }

    boolean match(String topic) {
        return !LinkTopics.ALL.matches(topic) && each.stream().anyMatch(filter -> filter.matches(topic));
    }
}
