package org.ubipri.prisec.cli.rest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    private final StringWriter err = new StringWriter();
    private long millis;

    @Test
    void aTerminalHasOneLineThatIsErasedAtTheEnd() {
        report(true, 300, 600);

        String first = "prisec: saving devices, 300 of 20,000 (0 s)";
        String erased = "\r" + " ".repeat(first.length()) + "\r";
        assertThat(err).hasToString(first + erased + first.replace("300", "600") + erased);
    }

    @Test
    void aLogHasAWholeLineEveryFiveSeconds() {
        report(false, 300, 4999, 5000, 9000, 10_200);

        assertThat(err.toString().lines())
                .containsExactly(
                        "prisec: saving devices, 5,000 of 20,000 (5 s)",
                        "prisec: saving devices, 10,200 of 20,000 (10 s)");
    }

    @Test
    void quickWorkShowsNothing() {
        report(true, 0, 199);

        assertThat(err).hasToString("");
    }

    /** One device is saved in each millisecond. */
    private void report(boolean terminal, int... times) {
        try (ProgressLine line = new ProgressLine(new PrintWriter(err), terminal, () -> millis)) {
            for (int time : times) {
                millis = time;
                line.reached("saving devices", time, 20_000);
            }
        }
    }
}
