package org.ubipri.prisec.keys.spi.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.spi.topics.TopicFilter;

class ChannelPatternTest {
    @ParameterizedTest
    @CsvSource({
        "a/#/b, # must be the last",
        "a/x{writer}, as a whole segment",
        "a/{writer}/{writer}, stand once",
        "a/{Writer}, cannot be used",
        "{writer}/a, overlaps prisec/#",
        "prisec, overlaps prisec/#"
    })
    void aBadChannelPatternGetsItsCause(String pattern, String cause) {
        assertThatThrownBy(() -> ChannelPattern.parse(pattern)).hasMessageContaining(cause);
    }

    @Test
    void aScopeFillsInWriterAndReaderOnce() {
        ChannelPattern pattern = ChannelPattern.parse("a/{reader}/{writer}/#");

        assertThat(pattern.scope("me", TopicFilter.parse("a/you/me/x"))).hasToString("a/you/me/#");
        assertThat(pattern.scope("me", TopicFilter.parse("a/{writer}/me/x"))).hasToString("a/{writer}/me/#");
    }
}
