package org.ubipri.prisec.selection.internal.decision;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.ranking.Comparison;
import org.ubipri.prisec.selection.internal.ranking.CostComparison;
import org.ubipri.prisec.selection.internal.ranking.OrderingComparison;
import org.ubipri.prisec.selection.internal.request.CostObjective;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** What a decision took for granted, for want of an input or of evidence. */
final class Assumptions {
    private Assumptions() {}

    static List<String> of(Decision decision) {
        SelectionContext context = decision.context;
        Set<String> assumptions = new LinkedHashSet<>();
        if (context.input.bytes() == 0) {
            assumptions.add("No payload size was given, so " + Amounts.size(context.bytes) + " is assumed.");
        }
        MeasuredPlatform nearest = context.evidence.get(0).platform();
        boolean calibrated = !context.input.measuredHere().isEmpty() && addUncalibrated(decision, assumptions) == 0;
        if (!context.isOwn(nearest) && !calibrated) {
            assumptions.add(
                    "The device is assumed to behave like the " + nearest.name() + "; a calibration would tell.");
        }
        addUnmeasured(context, assumptions);
        List<Comparison> grounds = new ArrayList<>();
        decision.order.forEach(suite -> grounds.addAll(decision.ranking.grounds(suite, decision.order)));
        if (context.objective == CostObjective.MEMORY && grounds.stream().noneMatch(Assumptions::isOfMemory)) {
            assumptions.add("No possible suite has a memory figure for this device, so they are ranked by time.");
        }
        for (Comparison ground : grounds) {
            ground.platform()
                    .filter(platform -> !platform.equals(nearest))
                    .ifPresent(platform -> assumptions.add("Evidence from the " + platform.name()
                            + " fills gaps in that from the " + nearest.name() + "."));
            if (ground instanceof CostComparison costs) {
                addAbout(costs, context, assumptions);
            } else if (ground instanceof OrderingComparison orderings
                    && orderings.measuredBytes() > 0
                    && orderings.measuredBytes() != context.bytes) {
                assumptions.add("Orderings found at " + Amounts.size(orderings.measuredBytes())
                        + " are assumed to hold at " + Amounts.size(context.bytes) + ".");
            }
        }
        return List.copyOf(assumptions);
    }

    private static void addUnmeasured(SelectionContext context, Set<String> assumptions) {
        Implementation code = context.device.implementation();
        if (code != Implementation.UNKNOWN && context.ofImplementation == null) {
            assumptions.add(
                    "The implementation " + code + " was not measured on a device like this, so it does not count.");
        }
        if (context.device.aesEngine() && !context.countsEngine) {
            assumptions.add("An AES engine was not measured on a device like this, so it does not count.");
        }
    }

    /** Returns how many possible suites the calibration leaves to the published evidence. */
    private static long addUncalibrated(Decision decision, Set<String> assumptions) {
        List<Suite> order = decision.order;
        long count = order.stream()
                .filter(suite -> order.size() > 1 && !decision.ranking.isCalibrated(suite, order))
                .count();
        if (count > 0) {
            assumptions.add("The calibration does not compare " + count + " of the " + order.size()
                    + " possible suites with another at " + Amounts.size(decision.context.bytes)
                    + ", so the published evidence places them.");
        }
        return count;
    }

    private static void addAbout(CostComparison costs, SelectionContext context, Set<String> assumptions) {
        if (context.objective == CostObjective.ENERGY && costs.quantity() != Quantity.MICROJOULES) {
            assumptions.add("Where only time was measured, energy is assumed to follow it.");
        }
        if (costs.assumesActivePower() && costs.guessesPower()) {
            assumptions.add(context.activePowerAssumption());
        }
        if (costs.spreadsKeySetup()) {
            assumptions.add("Key set-up is spread over " + Math.round(context.messagesPerKey)
                    + " messages: a day's worth" + (context.input.interval() == null ? " at one a minute." : "."));
        }
    }

    private static boolean isOfMemory(Comparison comparison) {
        return comparison instanceof CostComparison costs && costs.quantity() == Quantity.RAM_BYTES;
    }
}
