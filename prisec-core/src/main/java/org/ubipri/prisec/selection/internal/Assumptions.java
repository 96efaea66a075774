package org.ubipri.prisec.selection.internal;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.internal.evidence.MeasuredPlatform;
import org.ubipri.prisec.selection.internal.evidence.Quantity;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** What a decision took for granted, for want of an input or of evidence. */
public final class Assumptions {
    private Assumptions() {}

    public static List<String> of(Decision decision) {
        Situation situation = decision.situation;
        Set<String> assumptions = new LinkedHashSet<>();
        if (situation.question.bytes() == 0) {
            assumptions.add("No payload size was given, so " + Amounts.size(situation.bytes) + " is assumed.");
        }
        MeasuredPlatform nearest = situation.evidence.get(0).platform();
        boolean calibrated =
                !situation.question.measuredHere().isEmpty() && addUncalibrated(decision, assumptions) == 0;
        if (!situation.isOwn(nearest) && !calibrated) {
            assumptions.add(
                    "The device is assumed to behave like the " + nearest.name() + "; a calibration would tell.");
        }
        List<Comparison> grounds = new ArrayList<>();
        decision.order.forEach(suite -> grounds.addAll(decision.ranking.grounds(suite, decision.order)));
        if (situation.objective == Objective.MEMORY && grounds.stream().noneMatch(Assumptions::isOfMemory)) {
            assumptions.add("No possible suite has a memory figure for this device, so they are ranked by time.");
        }
        for (Comparison ground : grounds) {
            ground.platform()
                    .filter(platform -> !platform.equals(nearest))
                    .ifPresent(platform -> assumptions.add("Evidence from the " + platform.name()
                            + " fills gaps in that from the " + nearest.name() + "."));
            if (ground instanceof CostComparison costs) {
                addAbout(costs, situation, assumptions);
            } else if (ground instanceof OrderingComparison orderings
                    && orderings.measuredBytes() > 0
                    && orderings.measuredBytes() != situation.bytes) {
                assumptions.add("Orderings found at " + Amounts.size(orderings.measuredBytes())
                        + " are assumed to hold at " + Amounts.size(situation.bytes) + ".");
            }
        }
        return List.copyOf(assumptions);
    }

    /** Returns how many possible suites the calibration leaves to the published evidence. */
    private static long addUncalibrated(Decision decision, Set<String> assumptions) {
        List<Suite> order = decision.order;
        long count = order.stream()
                .filter(suite -> order.size() > 1 && !decision.ranking.isCalibrated(suite, order))
                .count();
        if (count > 0) {
            assumptions.add("The calibration does not compare " + count + " of the " + order.size()
                    + " possible suites with another at " + Amounts.size(decision.situation.bytes)
                    + ", so the published evidence places them.");
        }
        return count;
    }

    private static void addAbout(CostComparison costs, Situation situation, Set<String> assumptions) {
        if (situation.objective == Objective.ENERGY && costs.quantity() != Quantity.MICROJOULES) {
            assumptions.add("Where only time was measured, energy is assumed to follow it.");
        }
        if (costs.assumesActivePower() && costs.guessesPower()) {
            assumptions.add(situation.activePowerAssumption());
        }
        if (costs.spreadsKeySetup()) {
            assumptions.add("Key set-up is spread over " + Math.round(situation.messagesPerKey)
                    + " messages: a day's worth" + (situation.question.interval() == null ? " at one a minute." : "."));
        }
    }

    private static boolean isOfMemory(Comparison comparison) {
        return comparison instanceof CostComparison costs && costs.quantity() == Quantity.RAM_BYTES;
    }
}
