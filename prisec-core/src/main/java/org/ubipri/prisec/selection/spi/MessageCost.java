package org.ubipri.prisec.selection.spi;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.ranking.CostComparison;
import org.ubipri.prisec.selection.internal.ranking.Ranking;
import org.ubipri.prisec.selection.internal.request.CostObjective;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.selection.spi.evidence.MeasuredImplementation;
import org.ubipri.prisec.suite.Suite;

/**
 * What one message costs one device, with its proof and the radio, in units that can be added to another device's.
 *
 * @param microjoules 0 for a device that is not on a battery
 */
public record MessageCost(double nanos, double microjoules) {
    /** The subject of a longer message's proof is a hash, which costs the same in every suite. */
    private static final int LONGEST_UNHASHED_BYTES = 215;

    /**
     * The cost in each of the suites that the request is {@code among}, in the order of the device's own ranking. Where
     * no one study is behind that ranking, another gives the amounts and the ranking says which suite has which.
     *
     * @param opens whether the device reads the message, and so checks one tag where its writer makes them all
     */
    public static Map<Suite, MessageCost> bySuite(SelectionRequest request, boolean opens, int proofTags) {
        SelectionContext context = new SelectionContext(SelectionModel.input(request));
        Ranking ranking = new Ranking(context);
        List<Suite> order = ranking.order(context.input.among().toSet());
        CostComparison study = ranking.pricing(order.get(0)).orElse(null);
        boolean isBehindRanking = study != null && explains(study, order);
        if (study == null || !isBehindRanking) {
            Evidence standIn = Objects.requireNonNull(
                    context.ofImplementation == null
                            ? MeasuredImplementation.standInFor(context.device)
                            : context.ofImplementation);
            study = new CostComparison(context, standIn.studies().get(0), Quantity.NANOS, standIn.platform());
        }
        List<MessageCost> costs = new ArrayList<>();
        for (Suite suite : order) {
            // An implementation's slowest suite stands for those that it lacks.
            costs.add(of(context, study, study.prices(suite) ? suite : study.dearest(), opens, proofTags));
        }
        if (!isBehindRanking) {
            costs.sort(Comparator.comparingDouble(cost -> cost.microjoules > 0 ? cost.microjoules : cost.nanos));
        }
        Map<Suite, MessageCost> bySuite = new LinkedHashMap<>();
        for (Suite suite : order) {
            bySuite.put(suite, costs.get(bySuite.size()));
        }
        return bySuite;
    }

    private static boolean explains(CostComparison study, List<Suite> order) {
        List<Suite> byCost = new ArrayList<>(order);
        byCost.sort(study.cheapestFirst());
        return byCost.equals(order) && order.stream().allMatch(study::prices);
    }

    private static MessageCost of(
            SelectionContext context, CostComparison study, Suite suite, boolean opens, int tags) {
        int proven = context.bytes <= LONGEST_UNHASHED_BYTES ? context.bytes : 0;
        double work =
                (opens ? study.microjoules(Quantity.OPEN_NANOS, suite, context.bytes) : study.cipherMicrojoules(suite))
                        + (opens ? Math.min(1, tags) : tags)
                                * study.microjoules(Quantity.PROOF_TAG_NANOS, suite, proven);
        long frameBytes = context.envelopeBytes(suite) + (long) tags * suite.tagBits() / 8;
        return new MessageCost(
                work / context.activeMilliwatts * 1e6 + context.radioNanos(frameBytes),
                context.objective == CostObjective.ENERGY ? work + context.radioMicrojoules(frameBytes) : 0);
    }
}
