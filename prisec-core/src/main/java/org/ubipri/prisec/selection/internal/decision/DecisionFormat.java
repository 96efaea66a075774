package org.ubipri.prisec.selection.internal.decision;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.policy.Minimums;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.Source;
import org.ubipri.prisec.suite.Suite;

/** A decision as a document: what {@code prisec select --json} prints. */
public final class DecisionFormat {
    private DecisionFormat() {}

    public static Map<String, Object> write(Decision decision) {
        SelectionContext context = decision.context;
        Set<String> sources = new TreeSet<>();
        List<Object> candidates = new ArrayList<>();
        for (Suite candidate : decision.candidates()) {
            List<Citation> citations = decision.citations(candidate);
            citations.forEach(citation -> sources.add(citation.source()));
            candidates.add(candidate(decision, candidate, citations));
        }
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("suite", decision.suite().toString());
        document.putAll(Minimums.write(decision.suite().strength()));
        document.put("why", decision.why());
        document.put("grade", decision.grade(decision.suite()).toString());
        document.put("minimum", Minimums.write(decision.minimum));
        document.put("objective", context.objective.toString());
        document.put("bytes", context.bytes);
        document.put("envelopeBytes", context.envelopeBytes(decision.suite()));
        document.put("assumptions", Assumptions.of(decision));
        if (context.radio != null) {
            document.put("radio", context.radio.citation().write());
            sources.add(context.radio.citation().source());
        }
        Duration interval = context.input.interval();
        if (interval != null) {
            decision.ranking
                    .pricing(decision.suite())
                    .flatMap(costs -> costs.cite(decision.suite()))
                    .ifPresent(citation -> sources.add(citation.source()));
            document.put("batteryLife", BatteryLife.estimate(decision, interval));
        }
        document.put("candidates", candidates);
        document.put("sources", sources.stream().map(DecisionFormat::source).collect(Collectors.toList()));
        return document;
    }

    private static Map<String, Object> candidate(Decision decision, Suite suite, List<Citation> citations) {
        Map<String, Object> document = new LinkedHashMap<>();
        boolean possible = decision.isPossible(suite);
        document.put("suite", suite.toString());
        document.put("possible", possible);
        document.put("reason", decision.reason(suite));
        if (possible) {
            document.put("grade", decision.grade(suite).toString());
            document.put("evidence", citations.stream().map(Citation::write).collect(Collectors.toList()));
        }
        return document;
    }

    private static Map<String, Object> source(String id) {
        Source source = Source.byId(id);
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("source", id);
        document.put("citation", source.citation());
        if (!source.url().isEmpty()) {
            document.put("url", source.url());
        }
        document.put("caveat", source.caveat());
        return document;
    }
}
