package org.ubipri.prisec.cli.selection;

import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.options.Columns;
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
            out.println("Ciphers: " + String.join(", ", CipherEvidence.cipherNames()));
            out.println("Modes: " + String.join(", ", CipherEvidence.modeNames()));
            out.println("'prisec cipher NAME' says whether one is offered, and shows its figures.");
        } else {
            print(out, CipherReport.of(name));
        }
    }

    private static void print(PrintWriter out, CipherReport report) {
        report.verdicts().forEach(out::println);
        for (CipherReport.Section section : report.sections()) {
            out.println();
            out.println(section.heading());
            out.println(section.caveat());
            Columns.print(out, "  ", section.rows());
        }
    }
}
