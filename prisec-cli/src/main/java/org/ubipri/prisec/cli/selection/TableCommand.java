package org.ubipri.prisec.cli.selection;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.cli.options.Columns;
import org.ubipri.prisec.selection.spi.PolicyTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "table", description = "Prints the suite for every built-in profile, environment type and level.")
public final class TableCommand implements Runnable {
    @Mixin
    private PolicyOption policy;

    @Option(names = "--csv", description = "Prints CSV, with one decision on each line.")
    private boolean csv;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        PolicyTable table = PolicyTable.of(policy.selector());
        PrintWriter out = spec.commandLine().getOut();
        if (csv) {
            out.print(table.toCsv());
            out.flush();
            return;
        }
        Map<List<String>, List<String>> lines = new LinkedHashMap<>();
        for (Map<String, Object> row : table.toDocument()) {
            List<String> place = List.of(String.valueOf(row.get("profile")), String.valueOf(row.get("environment")));
            lines.computeIfAbsent(place, firstCells -> new ArrayList<>(firstCells))
                    .add(row.getOrDefault("suite", "(refused)").toString());
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("profile", "environment", "GUEST", "BASIC", "ADVANCED", "ADMIN"));
        rows.addAll(lines.values());
        Columns.print(out, "", rows);
        out.println();
        out.println("BLOCKED gets nothing. 'prisec select' gives the reasons for any of these.");
    }
}
