package org.ubipri.prisec.cli.selection;

import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.options.Columns;
import org.ubipri.prisec.selection.internal.evidence.CipherReport;
import org.ubipri.prisec.selection.internal.evidence.Figure;
import org.ubipri.prisec.selection.internal.evidence.Ordering;
import org.ubipri.prisec.selection.internal.evidence.Source;
import org.ubipri.prisec.spi.text.Amounts;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "cipher",
        description = "Says whether a cipher or a mode is offered and why, and shows its published figures.")
public final class CipherCommand implements Runnable {
    @Parameters(
            paramLabel = "NAME",
            arity = "0..1",
            description = "Such as 3DES, PRESENT, CBC or AES-128-CTR. Default: lists the names.")
    private @Nullable String name;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        if (name == null) {
            out.println("Ciphers: " + String.join(", ", CipherReport.cipherNames()));
            out.println("Modes: " + String.join(", ", CipherReport.modeNames()));
            out.println("'prisec cipher NAME' says whether one is offered, and shows its figures.");
        } else {
            print(out, CipherReport.of(name));
        }
    }

    private static void print(PrintWriter out, CipherReport report) {
        report.verdicts().forEach(out::println);
        Map<String, Columns> bySource = new LinkedHashMap<>();
        for (Figure figure : report.figures()) {
            bySource.computeIfAbsent(figure.source(), unused -> new Columns())
                    .add(
                            figure.platform(),
                            subject(figure.cipher(), figure.keyBits()) + " " + figure.mode(),
                            figure.metric() + (figure.bytes().isEmpty() ? "" : " at " + figure.bytes() + " B"),
                            figure.value() + " " + figure.unit(),
                            figure.grade() + "; " + figure.implementation() + "; " + figure.locator());
        }
        Map<String, Columns> statements = new LinkedHashMap<>();
        for (Ordering ordering : report.orderings()) {
            statements
                    .computeIfAbsent(ordering.source(), unused -> new Columns())
                    .add(
                            String.join(", ", ordering.platforms()),
                            subject(ordering.cipher(), String.join("/", ordering.keyBits())) + " " + ordering.relation()
                                    + " " + subject(ordering.other(), String.join("/", ordering.otherKeyBits())),
                            String.join(
                                    ", ",
                                    ordering.sizes().stream().map(Amounts::size).toList()),
                            ordering.locator());
        }
        bySource.forEach((source, columns) -> print(out, "Figures from ", source, columns));
        statements.forEach((source, columns) -> print(out, "Orderings from ", source, columns));
    }

    private static String subject(String cipher, String keyBits) {
        return keyBits.isEmpty() ? cipher : cipher + " (" + keyBits + "-bit key)";
    }

    private static void print(PrintWriter out, String kind, String sourceId, Columns columns) {
        Source source = Source.byId(sourceId);
        out.println();
        out.println(kind + source.citation());
        out.println(source.caveat());
        columns.print(out, "  ");
    }
}
