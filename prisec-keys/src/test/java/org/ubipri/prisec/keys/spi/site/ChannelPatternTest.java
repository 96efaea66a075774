package org.ubipri.prisec.keys.spi.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.topics.TopicFilter;

class ChannelPatternTest {
    @ParameterizedTest
    @CsvSource({
        "a/#/b, # must be the last",
        "a/x{writer}, as a whole segment",
        "a/{writer}/{writer}, stand once",
        "a/{Writer}, cannot be used",
        "a/{path}/b/{path}, stand once",
        "a/{path}/{reader}, put it before",
        "{path}/a, overlaps prisec/#",
        "{writer}/a, overlaps prisec/#",
        "prisec, overlaps prisec/#"
    })
    void aBadChannelPatternGetsItsCause(String pattern, String cause) {
        assertThatThrownBy(() -> ChannelPattern.parse(pattern)).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "b/set, write it in full",
        "a/#, leaves no topic",
        "a/{writer}/set, + in place of {writer}",
        "a/b#, whole segments",
        "'', is empty"
    })
    void aBadExceptionGetsItsPlaceAndCause(String exception, String cause) {
        assertThatThrownBy(() -> pattern("a/#", "a/fine", exception)).hasMessageContainingAll("except[1]", cause);
    }

    @ParameterizedTest
    @CsvSource({
        "z/me/you/lamp, z/me/you/+",
        "z/me/you/Küche links/availability, z/me/you/+/availability",
        "z/me/{path}/lamp, z/me/{path}/+",
        "z/me/you/a/b/c/d/e/f/g/h/i/j/k/l/m/n, z/me/you/a/b/c/d/e/f/g/h/i/j/k/l/m/n"
    })
    void aScopeIsAsWideAsTheExceptionsAllow(String topic, String scope) {
        ChannelPattern pattern = pattern("z/{writer}/{reader}/#", "z/+/+/{path}/set/#");

        assertThat(pattern.scope("me", TopicFilter.parse(topic))).hasToString(scope);
    }

    @Test
    void aLostExceptionIsAddedAgainOnlyToTheSameTopic() {
        ChannelPattern now = pattern("a/#", "a/b");

        assertThat(now.withExceptionsOf(pattern("a/#", "a/c"))).isEqualTo(pattern("a/#", "a/b", "a/c"));
        assertThat(now.withExceptionsOf(pattern("d/#", "d/c"))).isEqualTo(now);
    }

    private static ChannelPattern pattern(String topic, String... except) {
        return ChannelPattern.read(Fields.of(Map.of("topic", topic, "except", List.of(except))));
    }

    @Test
    void aScopeFillsInWriterAndReaderOnce() {
        ChannelPattern pattern = ChannelPattern.parse("a/{reader}/{writer}/#");

        assertThat(pattern.scope("me", TopicFilter.parse("a/you/me/x"))).hasToString("a/you/me/#");
        assertThat(pattern.scope("me", TopicFilter.parse("a/{writer}/me/x"))).hasToString("a/{writer}/me/#");
    }
}
