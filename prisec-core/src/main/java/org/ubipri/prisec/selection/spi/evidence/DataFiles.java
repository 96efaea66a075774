package org.ubipri.prisec.selection.spi.evidence;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Text;

/** Reads the files of the device-profiles module, and the cells of its evidence tables. */
public final class DataFiles {
    private static final Pattern WHOLE = Pattern.compile("\\d{1,9}");

    private DataFiles() {}

    public static String text(String name) {
        return Text.resource(DataFiles.class, "/org/ubipri/prisec/data/" + name);
    }

    /** Reads a table under {@code evidence/}, which must have the comma-separated columns of {@code heading}. */
    static <T> List<T> table(String file, String heading, Function<Csv.Row, T> reader) {
        List<String> columns = List.of(heading.split(",", -1));
        try {
            List<T> rows = new ArrayList<>();
            Csv.read(text("evidence/" + file), columns, List.of(), row -> rows.add(reader.apply(row)));
            return List.copyOf(rows);
        } catch (InvalidInputException e) {
            throw new IllegalStateException("device-profiles/evidence/" + file + ", " + e.getMessage(), e);
        }
    }

    static String required(Csv.Row row, String column) {
        if (row.text(column).isEmpty()) {
            throw row.problem(column, "this cell may not be empty");
        }
        return row.text(column);
    }

    static String wholeOrEmpty(String cell) {
        return cell.isEmpty() ? cell : whole(cell).toString();
    }

    static Integer whole(String cell) {
        if (!WHOLE.matcher(cell).matches()) {
            throw new InvalidInputException("expected a whole number, not " + Text.quote(cell));
        }
        return Integer.valueOf(cell);
    }

    static <T> List<T> list(Csv.Row row, String column, Function<String, T> parser) {
        return row.parsed(column, cell -> list(cell).stream().map(parser).collect(Collectors.toList()));
    }

    /** The values in a cell that has semicolons between them. */
    static List<String> list(String cell) {
        return cell.isEmpty() ? List.of() : List.of(cell.split(";", -1));
    }

    static double numberOrZero(Csv.Row row, String column) {
        return row.text(column).isEmpty() ? 0 : row.number(column, 0, 1e9);
    }
}
