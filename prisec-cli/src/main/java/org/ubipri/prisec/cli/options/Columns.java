package org.ubipri.prisec.cli.options;

import java.io.PrintWriter;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Prints rows of text in aligned columns. */
public final class Columns {
    private Columns() {}

    public static void print(PrintWriter out, String indent, Collection<List<String>> rows) {
        Map<Integer, Integer> widths = new HashMap<>();
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths.merge(column, row.get(column).length(), Math::max);
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(indent);
            // Padding goes only before text. After it, one long cell would cost its length in every row.
            int padding = 0;
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                if (!cell.isEmpty()) {
                    line.append(" ".repeat(padding)).append(cell);
                    padding = 0;
                }
                padding += widths.getOrDefault(column, 0) - cell.length() + 2;
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
