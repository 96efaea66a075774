package org.ubipri.prisec.cli.selection;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.cli.options.Columns;
import org.ubipri.prisec.spi.text.Fields;

/** Prints a decision for a person, from the same document that programs get. */
record SelectionReport(PrintWriter out) {
    private static final String INDENT = "  ";

    void print(Fields decision) {
        out.println(decision.text("suite"));
        out.println(decision.text("why"));
        List<Fields> candidates = decision.objects("candidates", candidate -> candidate);
        List<Fields> evidence = new ArrayList<>(candidates.get(0).objects("evidence", citation -> citation));
        decision.optional("radio", name -> decision.object(name, radio -> radio))
                .ifPresent(evidence::add);
        section("Evidence", evidence.stream().map(SelectionReport::cite).toList());
        section("Assumptions", decision.list("assumptions", text -> text));
        if (decision.has("batteryLife")) {
            Fields life = decision.object("batteryLife", fields -> fields);
            out.println();
            out.println(life.text("summary"));
            life.optional("assumptions", name -> life.list(name, text -> text))
                    .orElse(List.of())
                    .forEach(line -> out.println(INDENT + line));
        }
        List<Fields> others = candidates.subList(1, candidates.size());
        reasons(
                "Possible, best first",
                others.stream().filter(candidate -> candidate.flag("possible")).toList());
        reasons(
                "Not possible",
                others.stream().filter(candidate -> !candidate.flag("possible")).toList());
        section(
                "Sources",
                decision.objects("sources", source -> source.text("source") + ": " + source.text("citation")));
    }

    private static String cite(Fields citation) {
        return "%s (%s; %s, %s; %s)"
                .formatted(
                        citation.text("figure"),
                        citation.text("grade"),
                        citation.text("source"),
                        citation.text("locator"),
                        citation.text("implementation"));
    }

    private void reasons(String title, List<Fields> candidates) {
        if (!candidates.isEmpty()) {
            heading(title);
            List<List<String>> rows = candidates.stream()
                    .map(candidate -> List.of(candidate.text("suite"), candidate.text("reason")))
                    .toList();
            Columns.print(out, INDENT, rows);
        }
    }

    private void section(String title, List<String> lines) {
        if (!lines.isEmpty()) {
            heading(title);
            lines.forEach(line -> out.println(INDENT + line));
        }
    }

    private void heading(String title) {
        out.println();
        out.println(title + ":");
    }
}
