package org.ubipri.prisec.spi.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.spi.protocol.KnownAnswers.Result;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

@Tag("ciphers")
class KnownAnswersTest {
    private static final String BUILT_IN = Text.resource(KnownAnswersTest.class, "/known-answers.jsonl");
    private static final String FRAMES = Text.resource(KnownAnswersTest.class, "/frames.jsonl");

    @Test
    void everySuiteGivesItsBuiltInAnswersWithoutRegisteringAProvider() {
        var providers = Security.getProviders();
        assertAllPassInEverySuite(KnownAnswers.run(BUILT_IN));
        assertThat(Security.getProviders()).containsExactly(providers);
    }

    /** Shorter messages reach neither the batches nor the portable GHASH's tables. */
    @ParameterizedTest
    @ValueSource(strings = {"SPECK128-128-GCM", "LEA-128-GCM", "CHACHA20-POLY1305"})
    void eachBatchedCipherHasALongBuiltInAnswer(String suite) {
        assertThat(BUILT_IN.lines().map(Fields::parse))
                .anyMatch(answer -> answer.text("suite").equals(suite)
                        && answer.text("plaintext").length() >= 2000);
    }

    /** The published vectors are optional, so those in the project must leave no suite unchecked. */
    @ParameterizedTest
    @EnumSource(Suite.class)
    void theProjectKeepsVectorsForEachSuiteBareAndInEveryFrame(Suite suite) {
        assertThat(vectorsOf(suite, BUILT_IN)
                        .map(vector -> vector.text("plaintext").length() / 2))
                .as("the sizes of the plaintexts")
                .contains(0)
                .anyMatch(bytes -> bytes > 16 && bytes % 16 != 0);
        assertThat(vectorsOf(suite, FRAMES).map(vector -> vector.text("type")))
                .contains("message", "request", "reply", "shared");
    }

    @Test
    void everyFrameHasItsKnownBytes() {
        assertAllPassInEverySuite(KnownAnswers.run(FRAMES));
    }

    @ParameterizedTest
    @EnabledIfSystemProperty(
            named = "test.vectors",
            matches = ".+",
            disabledReason = "the published vectors were not checked; give their folder with -Dtest.vectors=FOLDER")
    @ValueSource(strings = {"aead.jsonl", "envelopes.jsonl"})
    void everyPublishedAnswerHolds(String name) throws Exception {

        String file = Files.readString(Path.of(System.getProperty("test.vectors"), name));

        List<Result> results = KnownAnswers.run(file);

        assertThat(results).hasSize((int) file.lines().count());
        assertAllPassInEverySuite(results);
    }

    @Test
    void aWrongAnswerOfAnyTypeFails() {
        String answers = BUILT_IN + FRAMES;
        String wrong = answers.replaceAll("(\"(tag|frame)\": ?\"\\w*)", "$100");

        assertThat(KnownAnswers.run(wrong)).isNotEmpty().noneMatch(Result::passed);
    }

    @Test
    void aBadLineIsNamed() {
        assertThatThrownBy(() -> KnownAnswers.run("\r\n{\"suite\": \"AES-128-GMC\"}"))
                .hasMessage("line 2: suite: unknown suite 'AES-128-GMC'; did you mean AES-128-GCM?");
        assertThatThrownBy(() -> KnownAnswers.run("\n")).hasMessageContaining("no known answers");
    }

    private static Stream<Fields> vectorsOf(Suite suite, String file) {
        return file.lines().map(Fields::parse).filter(vector -> vector.parsed("suite", Suite::parse) == suite);
    }

    private static void assertAllPassInEverySuite(List<Result> results) {
        assertThat(results).filteredOn(result -> !result.passed()).isEmpty();
        assertThat(results).extracting(Result::suite).contains(Suite.values());
    }
}
