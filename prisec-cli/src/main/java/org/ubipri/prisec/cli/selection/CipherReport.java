package org.ubipri.prisec.cli.selection;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.spi.evidence.Figure;
import org.ubipri.prisec.selection.spi.evidence.Ordering;
import org.ubipri.prisec.selection.spi.evidence.Source;
import org.ubipri.prisec.spi.text.Amounts;

/** Whether a cipher or a mode is offered and why, with its published figures, as {@code prisec cipher} prints them. */
record CipherReport(List<String> verdicts, List<Section> sections) {
    /** The figures, or the orderings, from one source. */
    record Section(String heading, String caveat, List<List<String>> rows) {}

    /** Takes a cipher ({@code 3DES}), a mode ({@code CBC}), or both ({@code AES-128-CBC}, or a suite's name). */
    static CipherReport of(String name) {
        CipherEvidence evidence = CipherEvidence.of(name);
        List<Section> sections = new ArrayList<>();
        addSections(sections, "Figures from ", evidence.figures(), Figure::source, CipherReport::row);
        addSections(sections, "Orderings from ", evidence.orderings(), Ordering::source, CipherReport::row);
        return new CipherReport(evidence.verdicts(), sections);
    }

    private static <T> void addSections(
            List<Section> sections,
            String kind,
            List<T> items,
            Function<T, String> sourceOf,
            Function<T, List<String>> row) {
        Map<String, List<List<String>>> bySource = items.stream()
                .collect(Collectors.groupingBy(
                        sourceOf, LinkedHashMap::new, Collectors.mapping(row, Collectors.toList())));
        bySource.forEach((id, rows) -> {
            Source source = Source.byId(id);
            sections.add(new Section(kind + source.citation(), source.caveat(), rows));
        });
    }

    private static List<String> row(Figure figure) {
        return List.of(
                figure.platform(),
                subject(figure.cipher(), figure.keyBits()) + " " + figure.mode(),
                figure.metric() + (figure.bytes().isEmpty() ? "" : " at " + figure.bytes() + " B"),
                figure.value() + " " + figure.unit(),
                figure.grade() + "; " + figure.implementation() + "; " + figure.locator());
    }

    private static List<String> row(Ordering ordering) {
        return List.of(
                String.join(", ", ordering.platforms()),
                subject(ordering.cipher(), String.join("/", ordering.keyBits())) + " " + ordering.relation() + " "
                        + subject(ordering.other(), String.join("/", ordering.otherKeyBits())),
                ordering.sizes().stream().map(Amounts::size).collect(Collectors.joining(", ")),
                ordering.locator());
    }

    private static String subject(String cipher, String keyBits) {
        return keyBits.isEmpty() ? cipher : cipher + " (" + keyBits + "-bit key)";
    }
}
