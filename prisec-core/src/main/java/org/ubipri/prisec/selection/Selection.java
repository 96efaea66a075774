package org.ubipri.prisec.selection;

import java.util.List;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.decision.Decision;
import org.ubipri.prisec.selection.internal.decision.DecisionFormat;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.suite.Suite;

/** A decision, with its reasons. Immutable. */
public final class Selection {
    private final Decision decision;

    Selection(Decision decision) {
        this.decision = decision;
    }

    /** A suite, and why it won or lost. */
    public sealed interface Candidate {
        Suite suite();

        /** Whether it is allowed and strong enough, and the device can use it. */
        boolean possible();

        String reason();
    }

    private record Considered(Suite suite, boolean possible, String reason) implements Candidate {}

    public Suite suite() {
        return decision.suite();
    }

    /** The decision in one sentence. */
    public String why() {
        return decision.why();
    }

    /** Every suite: the chosen one, the other possible ones from best to worst, then the impossible ones. */
    public List<Candidate> candidates() {
        return List.copyOf(decision.candidates().stream()
                .map(suite -> new Considered(suite, decision.isPossible(suite), decision.reason(suite)))
                .collect(Collectors.toList()));
    }

    /** All of the above, with the assumptions made and the source and grade of every figure. */
    public String toJson() {
        return Json.write(DecisionFormat.write(decision));
    }

    Decision decision() {
        return decision;
    }

    @Override
    public String toString() {
        return why();
    }
}
