package org.ubipri.prisec.selection.internal.ranking;

import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.evidence.Citation;
import org.ubipri.prisec.suite.Suite;

/** Puts the suites that have a better kind of evidence ahead of all those that lack it. */
record MeasuredFirstComparison(Set<Suite> ahead, String lack) implements Comparison {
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
