package org.ubipri.prisec.cli.relay;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.spi.site.TopicPattern;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * The topics that go one way.
 *
 * @param each what to subscribe to, which may bring other topics too. No two share a topic, or its messages would be
 *     relayed twice
 */
record Filters(List<TopicPattern> patterns, List<TopicFilter> each) {
    static Filters parse(List<String> texts) {
        List<TopicPattern> patterns = texts.stream().map(TopicPattern::parse).toList();
        List<TopicFilter> all =
                patterns.stream().map(TopicPattern::filter).distinct().toList();
        List<TopicFilter> kept = new ArrayList<>();
        for (TopicFilter filter : all) {
            if (all.stream().noneMatch(wider -> !wider.equals(filter) && wider.covers(filter))) {
                kept.forEach(other -> refuseOverlap(filter, other));
                kept.add(filter);
            }
        }
        return new Filters(patterns, List.copyOf(kept));
    }

    private static void refuseOverlap(TopicFilter filter, TopicFilter other) {
        if (filter.overlaps(other)) {
            throw new InvalidInputException(Text.quote(filter.toString()) + " overlaps " + Text.quote(other.toString())
                    + "; give one filter that covers both");
        }
    }

    boolean match(String topic) {
        List<String> segments = TopicFilter.split(topic);
        return !LinkTopics.ALL.matches(topic) && patterns.stream().anyMatch(pattern -> pattern.matches(segments));
    }
}
