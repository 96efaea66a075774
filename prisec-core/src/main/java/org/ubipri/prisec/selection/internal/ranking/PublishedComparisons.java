package org.ubipri.prisec.selection.internal.ranking;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.request.CostObjective;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.suite.Suite;

/** Gathers the published comparisons that bear on a request, most trusted first. */
final class PublishedComparisons {
    private PublishedComparisons() {}

    static List<Comparison> of(SelectionContext context) {
        List<Comparison> comparisons = new ArrayList<>();
        if (context.objective == CostObjective.MEMORY) {
            addMemory(context, comparisons);
        }
        if (context.ofImplementation != null) {
            Study own = context.ofImplementation.studies().get(0);
            comparisons.add(new MeasuredFirst(own.costsIn(Quantity.NANOS).keySet(), "is not in the device's library"));
        }
        for (Evidence evidence : context.evidence) {
            for (Study study : evidence.studies()) {
                quantityFor(context.objective, study)
                        .ifPresent(quantity ->
                                comparisons.add(new CostComparison(context, study, quantity, evidence.platform())));
            }
            evidence.claims()
                    .forEach(claims -> comparisons.add(new OrderingComparison(context, claims, evidence.platform())));
        }
        return comparisons;
    }

    private static void addMemory(SelectionContext context, List<Comparison> comparisons) {
        for (Evidence evidence : context.evidence) {
            for (Study study : evidence.studies()) {
                Set<Suite> measured = study.costsIn(Quantity.RAM_BYTES).keySet();
                if (!measured.isEmpty()) {
                    comparisons.add(new CostComparison(context, study, Quantity.RAM_BYTES, evidence.platform()));
                    comparisons.add(new MeasuredFirst(measured, "has no figure for its memory"));
                    return;
                }
            }
        }
    }

    private static Optional<Quantity> quantityFor(CostObjective objective, Study study) {
        if (objective == CostObjective.ENERGY
                && !study.costsIn(Quantity.MICROJOULES).isEmpty()) {
            return Optional.of(Quantity.MICROJOULES);
        }
        Quantity time = study.costsIn(Quantity.NANOS).isEmpty() ? Quantity.RELATIVE_TIME : Quantity.NANOS;
        return study.costsIn(time).isEmpty() ? Optional.empty() : Optional.of(time);
    }

    /** Puts the suites that have a figure ahead of all those that lack one. */
    private record MeasuredFirst(Set<Suite> ahead, String lack) implements Comparison {
        @Override
        public void forEachPair(BiConsumer<Suite, Suite> pair) {
            for (Suite behind : SuiteSet.IN_ORDER) {
                if (!ahead.contains(behind)) {
                    ahead.forEach(suite -> pair.accept(suite, behind));
                }
            }
        }

        @Override
        public boolean compares(Suite suite) {
            return ahead.contains(suite);
        }

        @Override
        public String explain(Suite cheaper, Suite dearer) {
            return "unlike " + cheaper + ", it " + lack;
        }

        @Override
        public Optional<Citation> cite(Suite suite) {
            return Optional.empty();
        }
    }
}
