package org.ubipri.prisec.selection.spi;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.selection.SelectionModel;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.selection.internal.decision.Decision;
import org.ubipri.prisec.selection.internal.ranking.CostComparison;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.selection.spi.evidence.Grade;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;
import org.ubipri.prisec.suite.Suite;

/**
 * The numbers behind a decision, for charts. Each series holds one measure from one study, since the numbers of two
 * studies cannot be set against each other.
 */
public final class CostTable {
    private static final List<Integer> SIZES =
            List.of(16, 64, 256, 1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20);

    private final Decision decision;
    /** Only the sizes that some suite can carry. */
    private final Map<Integer, Decision> bySize = new TreeMap<>();

    private final List<Map<String, Object>> series = new ArrayList<>();

    private enum Measure {
        TIME("time", "ns"),
        ENERGY("energy", "uJ"),
        RELATIVE_TIME("relativeTime", "ratio"),
        MEMORY("memory", "bytes");

        private final String word;
        private final String unit;

        Measure(String word, String unit) {
            this.word = word;
            this.unit = unit;
        }

        double ofCipher(CostComparison costs, Suite suite) {
            return this == ENERGY ? costs.cipherMicrojoules(suite) : costs.cipherCost(suite);
        }

        double ofRadio(SelectionContext context, Suite suite) {
            return switch (this) {
                case TIME -> context.radioNanos(suite);
                case ENERGY -> context.radioMicrojoules(suite);
                case RELATIVE_TIME, MEMORY -> 0;
            };
        }
    }

    private CostTable(Selector selector, SelectionRequest request) {
        decision = SelectionModel.decision(selector.select(request));
        bySize.put(decision.context.bytes, decision);
        for (int bytes : SIZES) {
            try {
                bySize.put(bytes, SelectionModel.decision(selector.select(request.withBytes(bytes))));
            } catch (PrisecException tooLarge) {
                break;
            }
        }
    }

    /** Series come in the order of trust, and the suites in each in the order of the decision. */
    public static Map<String, Object> write(Selector selector, SelectionRequest request) {
        CostTable table = new CostTable(selector, request);
        SelectionContext context = table.decision.context;
        List<Study> here = context.input.measuredHere();
        for (int i = here.size() - 1; i >= 0; i--) {
            table.addStudy(here.get(i), null);
        }
        for (Evidence evidence : context.evidence) {
            evidence.studies().forEach(study -> table.addStudy(study, evidence.platform()));
        }
        List<Object> choices = new ArrayList<>();
        table.bySize.forEach((bytes, choice) ->
                choices.add(point(bytes, "suite", choice.suite().toString())));

        Map<String, Object> document = new LinkedHashMap<>();
        document.put("bytes", context.bytes);
        document.put("choices", choices);
        document.put("series", table.series);
        return document;
    }

    private void addStudy(Study study, @Nullable MeasuredPlatform platform) {
        boolean hasEnergy = !study.costsIn(Quantity.MICROJOULES).isEmpty();
        addSeries(Measure.TIME, study, Quantity.NANOS, platform);
        addSeries(Measure.ENERGY, study, hasEnergy ? Quantity.MICROJOULES : Quantity.NANOS, platform);
        addSeries(Measure.RELATIVE_TIME, study, Quantity.RELATIVE_TIME, platform);
        addSeries(Measure.MEMORY, study, Quantity.RAM_BYTES, platform);
    }

    private void addSeries(Measure measure, Study study, Quantity quantity, @Nullable MeasuredPlatform platform) {
        Map<Decision, CostComparison> priced = new HashMap<>();
        Function<Decision, CostComparison> costsFor = choice ->
                priced.computeIfAbsent(choice, absent -> new CostComparison(choice.context, study, quantity, platform));
        CostComparison costs = costsFor.apply(decision);
        List<Object> suites = new ArrayList<>();
        for (Suite suite : decision.order) {
            if (costs.compares(suite)) {
                Map<String, Object> entry = describe(measure, costs, suite);
                entry.put("bySize", costs.prices(suite) ? curve(measure, costsFor, suite) : List.of());
                suites.add(entry);
            }
        }
        if (!suites.isEmpty()) {
            Map<String, Object> document = new LinkedHashMap<>();
            document.put("measure", measure.word);
            document.put("unit", measure.unit);
            document.put("source", study.source());
            document.put("platform", platform == null ? "this device" : platform.name());
            document.put("suites", suites);
            series.add(document);
        }
    }

    private Map<String, Object> describe(Measure measure, CostComparison costs, Suite suite) {
        Citation citation = costs.cite(suite).orElseThrow(IllegalStateException::new);
        boolean guessed = measure == Measure.ENERGY && costs.guessesPower();
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("suite", suite.toString());
        document.put("grade", (guessed ? Grade.ESTIMATED : citation.grade()).toString());
        document.put("cipher", rounded(measure.ofCipher(costs, suite)));
        document.put("radio", rounded(measure.ofRadio(decision.context, suite)));
        return document;
    }

    private List<Object> curve(Measure measure, Function<Decision, CostComparison> costsFor, Suite suite) {
        List<Object> points = new ArrayList<>();
        bySize.forEach((bytes, choice) -> {
            if (choice.isPossible(suite)) {
                double cipher = measure.ofCipher(costsFor.apply(choice), suite);
                Map<String, Object> point =
                        point(bytes, "cost", rounded(cipher + measure.ofRadio(choice.context, suite)));
                point.put("cipher", rounded(cipher));
                points.add(point);
            }
        });
        return points;
    }

    private static Map<String, Object> point(int bytes, String name, Object value) {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("bytes", bytes);
        document.put(name, value);
        return document;
    }

    private static BigDecimal rounded(double number) {
        BigDecimal digits = BigDecimal.valueOf(number).round(new MathContext(5));
        return new BigDecimal(digits.stripTrailingZeros().toPlainString());
    }
}
