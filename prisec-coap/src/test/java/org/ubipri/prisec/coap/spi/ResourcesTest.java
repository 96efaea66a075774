package org.ubipri.prisec.coap.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResourcesTest {
    @ParameterizedTest
    @ValueSource(strings = {"home/küche", "a//b", "/a", "a/", "a/%2F?x=1&y", "a/...", "a/😀"})
    void aTopicComesBackFromItsPath(String topic) {
        assertThat(Resources.topicOf(Resources.segmentsOf(topic))).isEqualTo(topic);
    }

    @Test
    void refusesTopicsThatNoPathStandsFor() {
        assertThat(Resources.segmentsOf("a/" + "x".repeat(255))).hasSize(2);
        for (String topic : List.of("a/" + "ü".repeat(128), "a/./b", "a/..")) {
            assertThatThrownBy(() -> Resources.segmentsOf(topic)).hasMessageContaining("which CoAP cannot carry");
        }
    }

    @ParameterizedTest
    @CsvSource({"secret/b, holds a /", "secret\uFFFD, bad UTF-8", "secret+, not a valid MQTT topic"})
    void refusesAPathThatIsNoTopicWithoutRepeatingIt(String segment, String cause) {
        assertThatThrownBy(() -> Resources.topicOf(List.of("a", segment)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret");
    }
}
