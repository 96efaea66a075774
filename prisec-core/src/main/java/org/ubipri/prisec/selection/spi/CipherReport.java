package org.ubipri.prisec.selection.spi;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.evidence.CipherEvidence;
import org.ubipri.prisec.selection.internal.evidence.Figure;
import org.ubipri.prisec.selection.internal.evidence.Ordering;
import org.ubipri.prisec.selection.internal.evidence.Source;
import org.ubipri.prisec.spi.text.Amounts;

/** Whether a cipher or a mode is offered and why, with its published figures, as {@code prisec cipher} prints them. */
public record CipherReport(List<String> verdicts, List<Section> sections) {
    /** The figures, or the orderings, from one source. */
    public record Section(String heading, String caveat, List<List<String>> rows) {}

    public static List<String> cipherNames() {
        return CipherEvidence.cipherNames();
    }

    public static List<String> modeNames() {
        return CipherEvidence.modeNames();
    }

    /** Takes a cipher ({@code 3DES}), a mode ({@code CBC}), or both ({@code AES-128-CBC}, or a suite's name). */
    public static CipherReport of(String name) {
        CipherEvidence evidence = CipherEvidence.of(name);
        List<Section> sections = new ArrayList<>();
        evidence.figures().stream()
                .collect(Collectors.groupingBy(
                        Figure::source, LinkedHashMap::new, Collectors.mapping(CipherReport::row, Collectors.toList())))
                .forEach((source, rows) -> sections.add(section("Figures from ", source, rows)));
        evidence.orderings().stream()
                .collect(Collectors.groupingBy(
                        Ordering::source,
                        LinkedHashMap::new,
                        Collectors.mapping(CipherReport::row, Collectors.toList())))
                .forEach((source, rows) -> sections.add(section("Orderings from ", source, rows)));
        return new CipherReport(evidence.verdicts(), sections);
    }

    private static Section section(String kind, String sourceId, List<List<String>> rows) {
        Source source = Source.byId(sourceId);
        return new Section(kind + source.citation(), source.caveat(), rows);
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
