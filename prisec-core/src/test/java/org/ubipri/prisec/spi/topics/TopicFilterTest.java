package org.ubipri.prisec.spi.topics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicFilterTest {
    @ParameterizedTest
    @CsvSource({
        "a/#, a, true",
        "a/#, a/b/c, true",
        "a/#, ab, false",
        "a/+, a, false",
        "a/+, a/, true",
        "a/+/b, a//b, true",
        "a/b, a/b/, false",
        "a/b, a/B, false",
        "+, /a, false"
    })
    void matchesAsMqttDoes(String filter, String topic, boolean matches) {
        assertThat(TopicFilter.parse(filter).matches(topic)).isEqualTo(matches);
    }

    @Test
    void overlapAndCoverAgreeWithMatchingOnEveryShortFilter() {
        List<String> topics = joined(List.of("a", "b", "c"), 4);
        List<TopicFilter> filters = joined(List.of("a", "b", "+", "#"), 3).stream()
                .filter(text -> !text.contains("#/"))
                .map(TopicFilter::parse)
                .toList();
        for (TopicFilter one : filters) {
            for (TopicFilter other : filters) {
                List<String> others = topics.stream().filter(other::matches).toList();
                assertThat(one.overlaps(other))
                        .as("%s overlaps %s", one, other)
                        .isEqualTo(others.stream().anyMatch(one::matches));
                assertThat(!one.covers(other) || others.stream().allMatch(one::matches))
                        .as("%s claims to cover %s", one, other)
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"'', is empty", "a/+, wildcard", "a#, wildcard", "$SYS/x, starts with $", "'a\tb', control character"})
    void aTopicThatBrokersWouldRefuseIsRefusedFirst(String topic, String cause) {
        assertThatThrownBy(() -> TopicFilter.checkTopic(topic)).hasMessageContaining(cause);
    }

    @Test
    void theLimitCountsBytes() {
        assertThat(TopicFilter.isTopic("ü".repeat(512))).isTrue();
        assertThat(TopicFilter.isTopic("ü".repeat(513))).isFalse();
    }

    private static List<String> joined(List<String> segments, int most) {
        List<String> all = new ArrayList<>(segments);
        if (most > 1) {
            joined(segments, most - 1).forEach(rest -> segments.forEach(first -> all.add(first + "/" + rest)));
        }
        return all;
    }
}
