package org.ubipri.prisec.selection.internal.ranking;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.suite.Suite;

/**
 * One order out of many studies, without setting one study's numbers against another's. Each study only says which of
 * two suites is cheaper; that is accepted unless it contradicts what has been accepted from more trusted ones.
 * The device's calibrations then rearrange that order, each as a {@link CalibrationOrder}.
 */
public final class Ranking {

    private final List<Comparison> comparisons;
    /** Present where the objective is memory and there are figures for it. It is then the first comparison. */
    private final @Nullable CostComparison memory;

    /** The most trusted first. */
    private final List<CalibrationOrder> calibrations = new ArrayList<>();

    private final PartialOrder cheaper = new PartialOrder();

    /** By the better suite and then the worse: the first comparison that was accepted as putting them that way. */
    private final @Nullable Comparison[][] decidedBy =
            new Comparison[SuiteSet.IN_ORDER.size()][SuiteSet.IN_ORDER.size()];

    /**
     * What places a suite among those that it neither beats nor loses to.
     *
     * @param trust the place of the first comparison that has it, or a place after them all
     * @param losses how many of all the suites are known to be cheaper
     */
    private record TieBreak(Suite suite, int trust, int losses) {}

    public Ranking(SelectionContext context) {
        comparisons = PublishedComparisons.of(context);
        memory = !comparisons.isEmpty()
                        && comparisons.get(0) instanceof CostComparison first
                        && first.quantity() == Quantity.RAM_BYTES
                ? first
                : null;
        for (Study study : context.input.measuredHere()) {
            calibrations.add(0, new CalibrationOrder(context, study, this::timeDecides));
        }
        for (Comparison comparison : comparisons) {
            comparison.forEachPair((better, worse) -> {
                if (decidedBy[better.ordinal()][worse.ordinal()] == null && cheaper.add(better, worse)) {
                    decidedBy[better.ordinal()][worse.ordinal()] = comparison;
                }
            });
        }
    }

    /** Best first. */
    public List<Suite> order(Collection<Suite> suites) {
        List<Suite> order = publishedOrder(suites);
        for (int i = calibrations.size() - 1; i >= 0; i--) {
            order = calibrations.get(i).reorder(order);
        }
        return order;
    }

    /** Whether a calibration sets the suite against any of these. */
    public boolean isCalibrated(Suite suite, List<Suite> order) {
        return calibrations.stream().anyMatch(times -> times.separates(suite, order));
    }

    /**
     * Among suites that nothing left beats: better evidence, fewer losses, the shorter key, the lower id.
     * Losses matter because papers compare key size for key size: without AES-192, AES-256 must not give way to a
     * 192-bit cipher that AES beat at every size.
     */
    private List<Suite> publishedOrder(Collection<Suite> suites) {
        List<Suite> left = suites.stream()
                .map(this::tieBreak)
                .sorted(Comparator.comparingInt(TieBreak::trust)
                        .thenComparingInt(TieBreak::losses)
                        .thenComparingInt(tieBreak -> tieBreak.suite().keyBits())
                        .thenComparingInt(tieBreak -> tieBreak.suite().id()))
                .map(TieBreak::suite)
                .collect(Collectors.toCollection(ArrayList::new));
        List<Suite> order = new ArrayList<>();
        while (!left.isEmpty()) {
            order.add(left.remove(cheaper.firstUnbeaten(left)));
        }
        return order;
    }

    /** Why a suite is not the first of {@code order}. */
    public String whyBehind(Suite suite, List<Suite> order) {
        for (CalibrationOrder times : calibrations) {
            Optional<Suite> faster = times.cheapestBeating(suite, order);
            if (faster.isPresent()) {
                return whyBeaten(times.costs, faster.get(), suite);
            }
        }
        return whyBehindAsPublished(suite, calibrations.isEmpty() ? order : publishedOrder(order));
    }

    private String whyBehindAsPublished(Suite suite, List<Suite> order) {
        Optional<Suite> rival = rival(suite, order);
        if (rival.isPresent()) {
            return whyBeaten(deciding(rival.get(), suite).orElseThrow(IllegalStateException::new), rival.get(), suite);
        }
        Suite first = order.get(0);
        TieBreak own = tieBreak(suite);
        TieBreak best = tieBreak(first);
        if (own.trust() == best.trust()) {
            return own.losses() > best.losses()
                    ? "no study compares it with " + first + ", but it loses to more of the other suites"
                    : "the evidence does not separate it from " + first
                            + ", and ties go to the shorter key, then the lower id";
        }
        return own.trust() == comparisons.size()
                ? "there is no evidence about it for this device, so it comes last"
                : "no study compares it with " + first + ", which has better evidence";
    }

    /** The comparisons that put a suite where it is: the first that knows it, and the one that it lost in. */
    public List<Comparison> grounds(Suite suite, List<Suite> order) {
        Set<Comparison> grounds = new LinkedHashSet<>();
        Optional<Comparison> published = comparisons.stream()
                .filter(each -> each.compares(suite) && each.cite(suite).isPresent())
                .findFirst();
        Optional<CalibrationOrder> calibrated = calibrations.stream()
                .filter(times -> times.costs.compares(suite) && (order.size() == 1 || times.separates(suite, order)))
                .findFirst();
        published.filter(first -> first.equals(memory)).ifPresent(grounds::add);
        if (calibrated.isPresent()) {
            grounds.add(calibrated.get().costs);
        } else {
            published.ifPresent(grounds::add);
        }
        if (!calibrated.flatMap(times -> times.cheapestBeating(suite, order)).isPresent() && suite != order.get(0)) {
            rival(suite, order).flatMap(rival -> deciding(rival, suite)).ifPresent(grounds::add);
        }
        return List.copyOf(grounds);
    }

    /** The first study that gives the suite a time or an energy. */
    public Optional<CostComparison> pricing(Suite suite) {
        for (CalibrationOrder times : calibrations) {
            if (times.costs.prices(suite)) {
                return Optional.of(times.costs);
            }
        }
        for (Comparison comparison : comparisons) {
            if (comparison instanceof CostComparison costs && costs.prices(suite)) {
                return Optional.of(costs);
            }
        }
        return Optional.empty();
    }

    private TieBreak tieBreak(Suite suite) {
        int trust = 0;
        while (trust < comparisons.size() && !comparisons.get(trust).compares(suite)) {
            trust++;
        }
        return new TieBreak(suite, trust, cheaper.losses(suite));
    }

    /** False where the objective is memory, and that sets the two apart. */
    private boolean timeDecides(Suite one, Suite other) {
        return memory == null
                || memory.ties(one, other)
                || !(memory.cite(one).isPresent() || memory.cite(other).isPresent());
    }

    private String whyBeaten(Comparison deciding, Suite better, Suite worse) {
        String verdict = deciding.explain(better, worse);
        return memory != null && memory.ties(better, worse) ? "memory ties, so time decides: " + verdict : verdict;
    }

    /** The best suite that a study puts directly ahead of this one; it need not be a candidate itself, if a candidate beats it. */
    private Optional<Suite> rival(Suite suite, List<Suite> order) {
        Stream<Suite> intermediates = SuiteSet.IN_ORDER.stream()
                .filter(intermediate -> order.stream().anyMatch(candidate -> cheaper.beats(candidate, intermediate)));
        return Stream.concat(order.stream(), intermediates)
                .filter(rival -> deciding(rival, suite).isPresent())
                .findFirst();
    }

    private Optional<Comparison> deciding(Suite better, Suite worse) {
        return Optional.ofNullable(decidedBy[better.ordinal()][worse.ordinal()]);
    }
}
