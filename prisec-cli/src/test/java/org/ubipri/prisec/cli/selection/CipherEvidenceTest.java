package org.ubipri.prisec.cli.selection;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CipherEvidenceTest {
    @Test
    void everyCipherHasSomethingToShow() {
        for (String cipher : CipherEvidence.cipherNames()) {
            CipherEvidence report = CipherEvidence.of(cipher);
            assertThat(report.figures().size() + report.orderings().size())
                    .as(cipher)
                    .isPositive();
        }
    }
}
