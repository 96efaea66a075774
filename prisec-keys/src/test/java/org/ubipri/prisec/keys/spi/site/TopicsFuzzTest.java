package org.ubipri.prisec.keys.spi.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The input is two filters and a topic, with bars between them. The first is also tried as a channel's pattern. */
class TopicsFuzzTest {
    static Stream<String> topics() {
        return Stream.of(
                "home/+/t|home/#|home/a/t",
                "a/{writer}/{reader}/#|a/+/b|a/w/r",
                "a/{writer}/{path}/set/#|a/#|a/w/b/c/set",
                "+|/|küche",
                "a/#|a|a",
                "#|$a|prisec/a");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void topics(String input) {
        String[] parts = (input + "||").split("\\|", -1);
        try {
            compare(TopicFilter.parse(parts[0]), TopicFilter.parse(parts[1]), parts[2]);
        } catch (InvalidInputException refusal) {
            assertThat(TopicFilter.isTopic(parts[0]) && TopicFilter.isTopic(parts[1]))
                    .isFalse();
        }
        ChannelPattern pattern;
        try {
            pattern = ChannelPattern.parse(parts[0]);
        } catch (InvalidInputException refusal) {
            return;
        }
        assertThat(pattern.all().overlaps(LinkTopics.ALL)).isFalse();
        assertThat(pattern.all().filter().covers(pattern.topicsOf(Role.READER, "r")))
                .isTrue();
        if (TopicFilter.isTopic(parts[2]) && pattern.allOf(Role.WRITER, "w").matches(parts[2])) {
            TopicFilter topic = TopicFilter.parse(parts[2]);
            if (pattern.addressee(topic).map(Ids::isValid).orElse(true)) {
                assertThat(pattern.scope("w", topic).matches(parts[2])).isTrue();
                assertThat(pattern.all().covers(pattern.scope("w", topic))).isTrue();
            }
        }
    }

    private static void compare(TopicFilter a, TopicFilter b, String topic) {
        assertThat(a.overlaps(b)).isEqualTo(b.overlaps(a));
        String shared = likeliestInBoth(a.segments(), b.segments());
        assertThat(a.overlaps(b)).isEqualTo(a.matches(shared) && b.matches(shared));
        assertThat(!a.covers(b) || a.overlaps(b)).isTrue();
        if (TopicFilter.isTopic(topic)) {
            assertThat(a.matches(topic)).isEqualTo(matches(a.segments(), TopicFilter.split(topic)));
            assertThat(a.matches(topic)).isEqualTo(a.covers(TopicFilter.parse(topic)));
            assertThat(a.matches(topic) && b.matches(topic) && !a.overlaps(b)).isFalse();
            assertThat(a.covers(b) && b.matches(topic) && !a.matches(topic)).isFalse();
        }
    }

    /** If any topic matches both filters, this one does. */
    private static String likeliestInBoth(List<String> a, List<String> b) {
        List<String> topic = new ArrayList<>();
        for (int i = 0; i < Math.max(a.size(), b.size()); i++) {
            String mine = i < a.size() ? a.get(i) : "#";
            String theirs = i < b.size() ? b.get(i) : "#";
            String narrower = mine.equals("#") || (mine.equals("+") && !theirs.equals("#")) ? theirs : mine;
            if (!narrower.equals("#")) {
                topic.add(narrower.replace("+", "x"));
            }
        }
        return String.join("/", topic);
    }

    private static boolean matches(List<String> filter, List<String> topic) {
        int fixed = filter.contains("#") ? filter.size() - 1 : filter.size();
        boolean fits = filter.contains("#") ? topic.size() >= fixed : topic.size() == fixed;
        for (int i = 0; fits && i < fixed; i++) {
            fits = filter.get(i).equals("+") || filter.get(i).equals(topic.get(i));
        }
        return fits;
    }
}
