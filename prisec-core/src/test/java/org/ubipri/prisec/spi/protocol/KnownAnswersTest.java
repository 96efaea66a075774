package org.ubipri.prisec.spi.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.spi.protocol.KnownAnswers.Result;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;

@Tag("ciphers")
class KnownAnswersTest {
    private static final String FRAMES = Text.resource(KnownAnswersTest.class, "/frames.jsonl");

    @Test
    void everySuiteGivesItsBuiltInAnswersWithoutRegisteringAProvider() {
        var providers = Security.getProviders();
        assertAllPassInEverySuite(KnownAnswers.runBuiltIn());
        assertThat(Security.getProviders()).containsExactly(providers);
    }

    /** Shorter messages reach neither the batches nor the portable GHASH's tables. */
    @ParameterizedTest
    @ValueSource(strings = {"SPECK128-128-GCM", "LEA-128-GCM", "CHACHA20-POLY1305"})
    void eachBatchedCipherHasALongBuiltInAnswer(String suite) {
        assertThat(Text.resource(KnownAnswers.class, "known-answers.jsonl")
                        .lines()
                        .map(Fields::parse))
                .anyMatch(answer -> answer.text("suite").equals(suite)
                        && answer.text("plaintext").length() >= 2000);
    }

    @Test
    void everyFrameHasItsKnownBytes() {
        assertAllPassInEverySuite(KnownAnswers.run(FRAMES));
    }

    @ParameterizedTest
    @ValueSource(strings = {"aead.jsonl", "envelopes.jsonl"})
    void everyPublishedAnswerHolds(String name) throws Exception {
        String folder = System.getProperty("test.vectors", "");
        assumeFalse(folder.isEmpty(), "give -Dtest.vectors=FOLDER to run published answers");
        String file = Files.readString(Path.of(folder, name));

        List<Result> results = KnownAnswers.run(file);

        assertThat(results).hasSize((int) file.lines().count());
        assertAllPassInEverySuite(results);
    }

    @Test
    void aWrongAnswerOfAnyTypeFails() {
        String answers = Text.resource(KnownAnswers.class, "known-answers.jsonl") + FRAMES;
        String spoilt = answers.replaceAll("(\"(tag|frame)\": ?\"\\w*)", "$100");

        assertThat(KnownAnswers.run(spoilt)).isNotEmpty().noneMatch(Result::passed);
    }

    @Test
    void aBadLineIsNamed() {
        assertThatThrownBy(() -> KnownAnswers.run("\r\n{\"suite\": \"AES-128-GMC\"}"))
                .hasMessage("line 2: suite: unknown suite 'AES-128-GMC'; did you mean AES-128-GCM?");
        assertThatThrownBy(() -> KnownAnswers.run("\n")).hasMessageContaining("no known answers");
    }

    private static void assertAllPassInEverySuite(List<Result> results) {
        assertThat(results).filteredOn(result -> !result.passed()).isEmpty();
        assertThat(results).extracting(Result::suite).contains(Suite.values());
    }
}
