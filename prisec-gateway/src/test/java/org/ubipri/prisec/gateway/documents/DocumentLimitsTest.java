package org.ubipri.prisec.gateway.documents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.spi.text.Json;

/** The limit on values depends on the heap, so SmallHeapIT holds that one. */
class DocumentLimitsTest {
    private static final String LONGEST = "a".repeat(65_536);

    @ParameterizedTest
    @ValueSource(
            strings = {"{\"a\": \"%s\"}", "{\"%s\": 1}", "{\"payload\": [\"%s\"]}", "{\"payload\": \"\", \"%s\": 1}"})
    void limitsEveryJsonStringButBase64(String form) {
        assertThat(json(form.formatted(LONGEST))).isNotNull();
        assertThatThrownBy(() -> json(form.formatted(LONGEST + "a"))).hasMessageContaining("65536 characters");
    }

    @Test
    void takesLongBase64WithEscapesButNoWideCharacter() {
        String form = "{\"topic\": \"\u20ac\\\"\", \"Payload\": \"%s\"}";

        assertThat(json(form.formatted(LONGEST + "\\u003d")))
                .isEqualTo(Map.of("topic", "\u20ac\"", "Payload", LONGEST + "="));
        for (String wide : List.of(LONGEST + "\u20ac", LONGEST + "\\u20ac", "\u20ac" + LONGEST)) {
            assertThatThrownBy(() -> json(form.formatted(wide))).hasMessageContaining("base64");
        }
    }

    @Test
    void limitsATextInYamlAndACellInCsv() {
        assertThat(Documents.tree("a: " + LONGEST)).isEqualTo(Map.of("a", LONGEST));
        DocumentLimits.checkCsv("id\r\n" + LONGEST + ",b");

        assertThatThrownBy(() -> Documents.tree("a: a" + LONGEST)).hasMessageContaining("65536 characters");
        assertThatThrownBy(() -> Documents.tree("a: |\n" + " a line\n".repeat(10_000)))
                .hasMessageContaining("65536 characters");
        assertThatThrownBy(() -> DocumentLimits.checkCsv("id\r\na" + LONGEST)).hasMessageContaining("65536 characters");
    }

    private static Object json(String text) {
        return Json.parse(new LimitedJsonReader(new StringReader(text), Set.of("payload")), text);
    }
}
