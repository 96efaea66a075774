package org.ubipri.prisec.selection.internal.decision;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.selection.internal.device.SuiteSet;
import org.ubipri.prisec.selection.internal.policy.PolicyRules;
import org.ubipri.prisec.selection.internal.ranking.Ranking;
import org.ubipri.prisec.selection.internal.request.SelectionContext;
import org.ubipri.prisec.selection.internal.request.SelectionInput;
import org.ubipri.prisec.selection.internal.screening.Screening;
import org.ubipri.prisec.selection.spi.evidence.Citation;
import org.ubipri.prisec.selection.spi.evidence.Grade;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** The choice for one request. Its reasons are put into words only when they are asked for. */
public final class Decision {
    public final SelectionContext context;
    public final Strength minimum;
    public final Ranking ranking;

    /** The possible suites, cheapest first. */
    public final List<Suite> order;

    private final Screening screening;
    private final @Nullable Suite pin;
    private final Suite suite;

    public Decision(PolicyRules rules, SelectionInput input) {
        minimum = rules.minimum(input.level(), input.environmentType());
        context = new SelectionContext(input);
        screening = new Screening(context, minimum, rules.denied());
        List<Suite> possible = screening.possible();
        if (possible.isEmpty()) {
            throw new PrisecException(Reason.NO_SUITE, need() + ", and " + screening.remedy());
        }
        ranking = new Ranking(context);
        order = ranking.order(possible);
        pin = rules.pins().get(input.device().base());
        suite = pin != null && order.contains(pin) ? pin : order.get(0);
    }

    public Suite suite() {
        return suite;
    }

    public SelectionInput input() {
        return context.input;
    }

    public boolean isPinned() {
        return suite == pin;
    }

    public boolean isPossible(Suite candidate) {
        return order.contains(candidate);
    }

    /** Every suite: the chosen one, the other possible ones from best to worst, then the impossible ones. */
    public List<Suite> candidates() {
        Set<Suite> all = new LinkedHashSet<>(List.of(suite));
        all.addAll(order);
        all.addAll(SuiteSet.IN_ORDER);
        return List.copyOf(all);
    }

    public String why() {
        String unusedPin =
                pin == null || pin == suite ? "" : "; the pin on " + pin + " is set aside, as " + reason(pin);
        Implementation code = context.device.implementation();
        String running =
                code == Implementation.UNKNOWN || context.ofImplementation == null ? " " : " running " + code + ", ";
        return need() + ", and on " + context.device.label() + running + suite + " " + whyChosen() + unusedPin + ".";
    }

    public String reason(Suite candidate) {
        if (candidate == suite) {
            return "chosen: it " + whyChosen();
        }
        if (!isPossible(candidate)) {
            return screening.whyImpossible(candidate);
        }
        return suite == pin ? "the policy pins " + pin + " for this profile" : ranking.whyBehind(candidate, order);
    }

    /** The figures that placed a possible suite, the deciding one first. */
    List<Citation> citations(Suite candidate) {
        List<Citation> citations = new ArrayList<>();
        if (isPossible(candidate)) {
            ranking.grounds(candidate, order)
                    .forEach(ground -> ground.cite(candidate, order).ifPresent(citations::add));
        }
        return citations;
    }

    public Grade grade(Suite candidate) {
        return citations(candidate).stream().map(Citation::grade).findFirst().orElse(Grade.NO_EVIDENCE);
    }

    private String need() {
        return context.input.level() + " in a " + context.input.environmentType() + " environment needs a "
                + minimum.keyBits() + "-bit key and a " + minimum.tagBits() + "-bit tag";
    }

    private String whyChosen() {
        if (suite == pin) {
            return "is pinned by the policy";
        }
        if (order.size() == 1) {
            return "is the only possible suite";
        }
        String ofThem = " of " + order.size() + " possible suites";
        List<Citation> citations = citations(suite);
        if (citations.isEmpty()) {
            return "has the shortest key and the lowest id" + ofThem + ", none of which has evidence";
        }
        return "ranks first" + ofThem + " for " + context.objective + " at " + Amounts.size(context.bytes)
                + (context.input.lowBattery() ? ", the battery being low " : " ")
                + citations.get(0).inBrackets();
    }
}
