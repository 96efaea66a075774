package org.ubipri.prisec.gateway.documents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Json;

class DocumentsTest {
    @Test
    void yamlGivesTheSameTreeAsJson() {
        Object json = Json.parse("{\"a\": [1, 2.50, true, null, \"x\"], \"b\": {\"c\": \"7\"}}");

        assertThat(Documents.tree("\uFEFF# note\r\na: [1, 2.50, True, ~, x]\r\nb:\r\n  c: '7'\r\n"))
                .isEqualTo(json);
        assertThat(Documents.tree("{a: [1, 2.50, true, null, x], b: {c: '7'}}")).isEqualTo(json);
    }

    @ParameterizedTest
    @ValueSource(strings = {"007", "no", "on", "2026-01-01", "1e3", "0x10", "12:30", "1_000"})
    void anIdStaysAsItWasWritten(String id) {
        assertThat(Documents.parse("id: " + id).text("id")).isEqualTo(id);
        assertThat(Documents.parse(id + ": x").names()).containsExactly(id);
    }

    @Test
    void mergesAnAnchorUnderTheFieldsBesideIt() {
        assertThat(Documents.tree("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}"))
                .isEqualTo(Json.parse("{\"a\": {\"x\": 1, \"y\": 2}, \"b\": {\"x\": 1, \"y\": 3}}"));
    }

    @Test
    void nestsAsDeepAsJson() {
        assertThat(Documents.tree("[".repeat(64) + "1" + "]".repeat(64)))
                .isEqualTo(Json.parse("[".repeat(64) + "1" + "]".repeat(64)));
        assertThatThrownBy(() -> Documents.tree("[".repeat(65) + "]".repeat(65)))
                .hasMessageContaining("64");
        assertThatThrownBy(() -> Documents.tree("[".repeat(100_000))).hasMessageContaining("64");
        assertThatThrownBy(() -> Documents.tree("- ".repeat(1000) + "1"))
                .hasMessageContainingAll("line 1", "nested deeper");
    }

    @Test
    void refusesAliasesThatUnfoldWithoutEnd() {
        StringBuilder yaml = new StringBuilder("a0: &a0 [x]\n");
        for (int i = 1; i < 40; i++) {
            yaml.append("a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(i, i - 1));
        }

        assertThatThrownBy(() -> Documents.parse(yaml.toString())).hasMessageContaining("aliases unfold");
        assertThatThrownBy(() -> Documents.parse("a: &a [*a]")).hasMessageContaining("nested deeper");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: 1\\na: 2            | line 2, column 1: 'a' is given twice
            {"a": 1, "a": 2}       | a: given twice
            {"a": 1 "b": 2}        | not valid JSON
            a: !!binary aGk=       | tags are not read
            a: !!java.lang.Object {} | line 1, column 4
            a: 1\\n---\\nb: 2      | line 2
            a: b: secret           | line 1, column 5: not valid YAML
            // note\\n{\\n"a": 1} | JSON has no comments
            a: 1\\nb:\u00a0[\u00a0 | line 2 has a no-break space
            a: 1\\nb: 2\u009d3     | line 2: not valid YAML: it has the character U+009D
            c:\\n  Readers: # lock | line 2, column 3: 'Readers' is blank
            protectAs:             | 'protectAs' is blank
            proveWriter:           | 'proveWriter' is blank
            {“a”: 1}               | line 1 has curly quotes
            {"a": 1}\u001a\\n     | line 1 has a Ctrl-Z
            c: {suites: , a: 1}    | 'suites' is blank
            `# only a note`        | found nothing
            """)
    void saysWhereADocumentIsWrongWithoutQuotingIt(String text, String message) {
        assertThatThrownBy(() -> Documents.parse(text.replace("\\n", "\n")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("secret");
    }

    @Test
    void noBreakSpacesLayOutLikeOthers() {
        String yaml = "a:\n  b: 1\n  c:\n    - x\n";

        assertThat(Documents.tree(yaml.replace(' ', '\u00a0'))).isEqualTo(Documents.tree(yaml));
    }

    @Test
    void aRestrictionMayBeLiftedInSoManyWords() {
        assertThat(Documents.parse("readers: null").has("readers")).isFalse();
    }

    @Test
    void refusesALineThatWouldTakeMinutesToRead() {
        assertThatThrownBy(() -> Documents.parse("a: 1\nb: " + "x,".repeat(7_500_000)))
                .hasMessageStartingWith("line 2: it is longer than the limit");
    }
}
