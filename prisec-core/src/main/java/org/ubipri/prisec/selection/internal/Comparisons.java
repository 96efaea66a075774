package org.ubipri.prisec.selection.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.internal.evidence.Evidence;
import org.ubipri.prisec.selection.internal.evidence.Quantity;
import org.ubipri.prisec.selection.internal.evidence.Study;
import org.ubipri.prisec.suite.Suite;

/** Gathers the published comparisons that bear on a situation, most trusted first. */
final class Comparisons {
    private Comparisons() {}

    static List<Comparison> of(Situation situation) {
        List<Comparison> comparisons = new ArrayList<>();
        if (situation.objective == Objective.MEMORY) {
            addMemory(situation, comparisons);
        }
        for (Evidence evidence : situation.evidence) {
            for (Study study : evidence.studies()) {
                quantityFor(situation.objective, study)
                        .ifPresent(quantity ->
                                comparisons.add(new CostComparison(situation, study, quantity, evidence.platform())));
            }
            evidence.claims()
                    .forEach(claims -> comparisons.add(new OrderingComparison(situation, claims, evidence.platform())));
        }
        return comparisons;
    }

    private static void addMemory(Situation situation, List<Comparison> comparisons) {
        for (Evidence evidence : situation.evidence) {
            for (Study study : evidence.studies()) {
                Set<Suite> measured = study.costsIn(Quantity.RAM_BYTES).keySet();
                if (!measured.isEmpty()) {
                    comparisons.add(new CostComparison(situation, study, Quantity.RAM_BYTES, evidence.platform()));
                    comparisons.add(new Precedence(measured, "has no figure for its memory"));
                    return;
                }
            }
        }
    }

    private static Optional<Quantity> quantityFor(Objective objective, Study study) {
        if (objective == Objective.ENERGY
                && !study.costsIn(Quantity.MICROJOULES).isEmpty()) {
            return Optional.of(Quantity.MICROJOULES);
        }
        Quantity time = study.costsIn(Quantity.NANOS).isEmpty() ? Quantity.RELATIVE_TIME : Quantity.NANOS;
        return study.costsIn(time).isEmpty() ? Optional.empty() : Optional.of(time);
    }
}
