package org.ubipri.prisec.selection.internal.ranking;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.suite.Suite;

/**
 * What one calibration changes in an order. The suites that it timed trade places among themselves, and every other suite
 * keeps its place: a time says nothing about a suite that was not timed.
 */
final class CalibrationOrder {
    final CostComparison costs;
    private final BiPredicate<Suite, Suite> timeDecides;

    /** {@code timeDecides} is false for two suites that the objective sets apart in some other way. */
    CalibrationOrder(SelectionContext context, Study calibration, BiPredicate<Suite, Suite> timeDecides) {
        this.costs = new CostComparison(context, calibration, Quantity.NANOS, null);
        this.timeDecides = timeDecides;
    }

    /** Each timed suite's place goes to the cheapest later one that beats it. */
    List<Suite> reorder(List<Suite> earlier) {
        List<Suite> timed = new ArrayList<>(earlier);
        timed.removeIf(suite -> !costs.compares(suite));
        List<Suite> order = new ArrayList<>();
        for (Suite suite : earlier) {
            Suite next = suite;
            if (costs.compares(suite)) {
                next = cheapestBeating(timed.get(0), timed).orElse(timed.get(0));
                timed.remove(next);
            }
            order.add(next);
        }
        return order;
    }

    Optional<Suite> cheapestBeating(Suite suite, List<Suite> rivals) {
        return rivals.stream().filter(rival -> beats(rival, suite)).min(costs.cheapestFirst());
    }

    /** Whether it sets the suite against any of these, one way or the other. */
    boolean separates(Suite suite, List<Suite> rivals) {
        return rivals.stream().anyMatch(rival -> beats(rival, suite) || beats(suite, rival));
    }

    private boolean beats(Suite one, Suite other) {
        return costs.compares(one)
                && costs.compares(other)
                && timeDecides.test(one, other)
                && costs.isSurelyCheaper(one, other);
    }
}
