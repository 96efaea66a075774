package org.ubipri.prisec.selection.internal.ranking;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.selection.internal.cost.Cost;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.request.CostObjective;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.Grade;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** Compares the suites of one study by their costs, the radio's included. */
public final class CostComparison implements Comparison {
    /** A cost is no longer a measurement at more than this multiple of the sizes measured, or below this fraction. */
    private static final long MOST_EXTRAPOLATION = 4;

    // Below one block, a message costs what a block does. From 64 KiB on, its cost is in proportion to its size.
    private static final int BLOCK_BYTES = 16;
    private static final int BULK_BYTES = 64 << 10;

    private final SelectionContext context;
    private final Study study;
    private final Quantity quantity;
    private final Map<Suite, Cost> costs;

    /** Where the study was made; null for the device itself. */
    private final @Nullable MeasuredPlatform platform;

    private final double clockRatio;
    private final double[] totals = new double[SuiteSet.IN_ORDER.size()];

    public CostComparison(
            SelectionContext context, Study study, Quantity quantity, @Nullable MeasuredPlatform platform) {
        this.context = context;
        this.study = study;
        this.quantity = quantity;
        this.platform = platform;
        costs = study.costsIn(quantity);
        long clockMhz = context.device.clockMhz();
        boolean scales = quantity == Quantity.NANOS && clockMhz > 0;
        clockRatio = scales && platform != null && platform.clockMhz() > 0 ? platform.clockMhz() / clockMhz : 1;
        for (Suite suite : costs.keySet()) {
            totals[suite.ordinal()] = total(suite);
        }
    }

    @Override
    public void forEachPair(BiConsumer<Suite, Suite> pair) {
        List<Suite> cheapestFirst = new ArrayList<>(costs.keySet());
        cheapestFirst.sort(cheapestFirst());
        for (int i = 0; i < cheapestFirst.size(); i++) {
            Suite cheaper = cheapestFirst.get(i);
            for (int j = i + 1; j < cheapestFirst.size(); j++) {
                Suite dearer = cheapestFirst.get(j);
                if (totals[cheaper.ordinal()] < totals[dearer.ordinal()]
                        && (quantity != Quantity.RELATIVE_TIME || context.radioCannotReverse(cheaper, dearer))) {
                    pair.accept(cheaper, dearer);
                }
            }
        }
    }

    @Override
    public boolean compares(Suite suite) {
        // A lone published figure has nothing like it to be compared with.
        return (costs.size() > 1 || platform == null) && costs.containsKey(suite);
    }

    @Override
    public String explain(Suite cheaper, Suite dearer) {
        double low = totals[cheaper.ordinal()];
        double high = totals[dearer.ordinal()];
        String lead = quantity == Quantity.RELATIVE_TIME
                ? "takes " + Amounts.number(100 * (high / low - 1)) + "% longer than " + cheaper
                : "needs " + amount(high - low) + " more than the " + amount(low) + " of " + cheaper;
        Grade weaker = Collections.max(List.of(grade(cheaper), grade(dearer)));
        return lead + " (" + weaker + "; " + study.source() + ")";
    }

    @Override
    public Optional<Citation> cite(Suite suite) {
        Cost cost = costs.get(suite);
        return cost == null
                ? Optional.empty()
                : Optional.of(new Citation(
                        describe(suite, cost), grade(suite), study.source(), cost.locator(), study.implementation()));
    }

    @Override
    public Optional<MeasuredPlatform> platform() {
        return Optional.ofNullable(platform);
    }

    public Comparator<Suite> cheapestFirst() {
        return Comparator.comparingDouble(suite -> totals[suite.ordinal()]);
    }

    public Suite dearest() {
        return Collections.max(costs.keySet(), cheapestFirst());
    }

    /** Far from the sizes that were measured, the lead must be as large as the distance, since fixed costs can hide. */
    boolean isSurelyCheaper(Suite one, Suite other) {
        double margin = Math.max(extrapolation(one), extrapolation(other)) / MOST_EXTRAPOLATION;
        return totals[one.ordinal()] < totals[other.ordinal()]
                && (margin <= 1 || cipherCost(one) * margin < cipherCost(other));
    }

    private double extrapolation(Suite suite) {
        double measured = effectiveSize(nearestMeasuredBytes(suite));
        double wanted = effectiveSize(context.bytes);
        return Math.max(measured / wanted, wanted / measured);
    }

    private int nearestMeasuredBytes(Suite suite) {
        return Objects.requireNonNull(costs.get(suite)).curve().withinRange(context.bytes);
    }

    private static int effectiveSize(int bytes) {
        return Math.max(BLOCK_BYTES, Math.min(bytes, BULK_BYTES));
    }

    public Quantity quantity() {
        return quantity;
    }

    /** Whether it has a time or an energy for the suite, and not a ratio or a size. */
    public boolean prices(Suite suite) {
        return (quantity == Quantity.NANOS || quantity == Quantity.MICROJOULES) && costs.containsKey(suite);
    }

    /** The cipher's cost for one message, without the radio's, in the unit of the quantity. */
    public double cipherCost(Suite suite) {
        Cost cost = Objects.requireNonNull(costs.get(suite));
        // A ratio says nothing about sizes that were not measured.
        int bytes =
                quantity == Quantity.RELATIVE_TIME ? nearestMeasuredBytes(suite) : atLeastOneBlock(cost, context.bytes);
        return (cost.curve().at(bytes) + cost.perKey() / context.messagesPerKey) * clockRatio;
    }

    /** Below a block, a slope that was found for longer messages would only add noise. */
    private static int atLeastOneBlock(Cost cost, int bytes) {
        return Math.max(bytes, Math.min(BLOCK_BYTES, cost.curve().withinRange(0)));
    }

    public double cipherMicrojoules(Suite suite) {
        return cipherCost(suite) * (quantity == Quantity.NANOS ? context.activeMilliwatts / 1e6 : 1);
    }

    /** What one step takes at another size. A study that did not time that step gives its cost of a message. */
    public double microjoules(Quantity step, Suite suite, int bytes) {
        Cost timed = quantity == Quantity.NANOS ? study.costsIn(step).get(suite) : null;
        Cost known = Objects.requireNonNull(timed == null ? costs.get(suite) : timed);
        double cost = known.curve().at(atLeastOneBlock(known, bytes)) * clockRatio;
        return quantity == Quantity.NANOS ? cost * context.activeMilliwatts / 1e6 : cost;
    }

    /** The grade and source of {@link #cipherMicrojoules}, to end a sentence. */
    public String energyInBrackets(Suite suite) {
        return "(" + (guessesPower() ? Grade.ESTIMATED : grade(suite)) + "; " + study.source() + ")";
    }

    boolean ties(Suite one, Suite other) {
        return costs.containsKey(one) && costs.containsKey(other) && totals[one.ordinal()] == totals[other.ordinal()];
    }

    public boolean spreadsKeySetup() {
        return costs.values().stream().anyMatch(cost -> cost.perKey() > 0);
    }

    /** With no radio to weigh it against, any active power gives the same order, so time is left as time. */
    public boolean assumesActivePower() {
        return quantity == Quantity.NANOS && context.objective == CostObjective.ENERGY && context.radio != null;
    }

    private boolean isEnergy() {
        return quantity == Quantity.MICROJOULES || assumesActivePower();
    }

    private double total(Suite suite) {
        if (isEnergy()) {
            return cipherMicrojoules(suite) + context.radioMicrojoules(suite);
        }
        return cipherCost(suite) + (quantity == Quantity.NANOS ? context.radioNanos(suite) : 0);
    }

    public boolean guessesPower() {
        return quantity == Quantity.NANOS && context.device.power().activeMilliwatts() == 0;
    }

    private boolean isFarFromMeasuredSizes(Suite suite) {
        int nearest = nearestMeasuredBytes(suite);
        return Math.max(nearest, context.bytes) > MOST_EXTRAPOLATION * Math.min(nearest, context.bytes);
    }

    /** For showing only: the ranking goes by the order of the studies. */
    private Grade grade(Suite suite) {
        if ((assumesActivePower() && guessesPower()) || isFarFromMeasuredSizes(suite)) {
            return Grade.ESTIMATED;
        }
        if (platform == null) {
            return Grade.MEASURED_HERE;
        }
        boolean measured =
                Objects.requireNonNull(costs.get(suite)).estimatedFrom().isEmpty();
        return measured && clockRatio == 1 && context.isOwn(platform) ? Grade.MEASURED_ON_PLATFORM : Grade.ESTIMATED;
    }

    private String amount(double value) {
        if (quantity == Quantity.RAM_BYTES) {
            return Amounts.size((long) value);
        }
        return isEnergy() ? Amounts.energy(value) : Amounts.time(value);
    }

    private String describe(Suite suite, Cost cost) {
        List<String> parts = new ArrayList<>(List.of(cipherFigure(suite)));
        if (!cost.estimatedFrom().isEmpty()) {
            parts.add("estimated from " + cost.estimatedFrom());
        }
        int measuredBytes = nearestMeasuredBytes(suite);
        if (measuredBytes != context.bytes) {
            parts.add("the nearest size measured is " + Amounts.size(measuredBytes));
        }
        if (clockRatio != 1) {
            parts.add("scaled to " + context.device.clockMhz() + " MHz");
        }
        if (context.radio != null && prices(suite)) {
            parts.add(
                    "sending adds " + amount(isEnergy() ? context.radioMicrojoules(suite) : context.radioNanos(suite)));
        }
        return String.join("; ", parts);
    }

    private String cipherFigure(Suite suite) {
        double cost = cipherCost(suite);
        String where = " on " + (platform == null ? "this device" : "the " + platform.name());
        String message = " for " + Amounts.size(context.bytes) + where;
        return switch (quantity) {
            case RAM_BYTES, FLASH_BYTES -> Amounts.size((long) cost) + " of state" + where;
            case RELATIVE_TIME -> "a relative time of " + Amounts.number(cost) + message;
            case MICROJOULES -> Amounts.energy(cost) + message;
            case NANOS, OPEN_NANOS, PROOF_TAG_NANOS ->
                Amounts.time(cost) + message + (assumesActivePower() ? atActivePower(suite) : "");
        };
    }

    private String atActivePower(Suite suite) {
        return ", or " + Amounts.energy(cipherMicrojoules(suite)) + " at "
                + (guessesPower() ? "an assumed " : "")
                + Amounts.number(context.activeMilliwatts) + " mW";
    }
}
