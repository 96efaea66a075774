package org.ubipri.prisec.spi.text;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/** Comma-separated values as spreadsheets save them: any line ending, and commas, semicolons or tabs between cells. */
public final class Csv {
    private static final Pattern NUMBER = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

    private static final String IGNORED = "";
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t');

    /** As many as a spreadsheet has. */
    private static final int MOST_COLUMNS = 16_384;

    /** How far down the heading is looked for. */
    private static final int TOP_LINES = 20;

    private final String text;
    private final char separator;
    private int position;
    private int line = 1;

    private Csv(String text, char separator) {
        this.text = text;
        this.separator = separator;
    }

    /** One line under the heading. Errors name its line and column. */
    public record Row(int line, List<String> heading, List<String> cells, char separator) {
        /** The cell without the spaces around it; empty if the column or the cell is missing. */
        public String text(String column) {
            int index = heading.indexOf(column);
            return index < 0 || index >= cells.size() ? "" : cells.get(index);
        }

        public <T> T parsed(String column, Function<String, T> parser) {
            try {
                return parser.apply(text(column));
            } catch (InvalidInputException e) {
                throw problem(column, Objects.requireNonNull(e.getMessage()));
            }
        }

        public double number(String column, double least, double most) {
            boolean decimalComma = separator != ',' || text(column).contains(",");
            if (decimalComma && GROUPED.matcher(text(column)).matches()) {
                throw problem(
                        column,
                        Text.quote(text(column))
                                + " could be thousands or a decimal; write it without a thousands separator");
            }
            String digits = text(column).replace(',', '.');
            double number = digits.length() <= 40 && NUMBER.matcher(digits).matches() ? Double.parseDouble(digits) : -1;
            if (number < least || number > most) {
                throw problem(
                        column,
                        "expected a number from " + digits(least) + " to " + digits(most)
                                + " with no unit or thousands separator, not " + Text.quote(text(column)));
            }
            return number;
        }

        public InvalidInputException problem(String column, String problem) {
            return new InvalidInputException(
                    "line " + line + ", column " + (heading.indexOf(column) + 1) + " (" + column + ")", problem);
        }
    }

    private record Line(int number, char separator, List<String> cells) {
        InvalidInputException problem(int index, String problem) {
            return new InvalidInputException("line " + number + ", column " + (index + 1), problem);
        }
    }

    /** Columns may come in any order and letter case. Others are ignored, unless they look like a typo of one of these. */
    public static void read(String text, List<String> required, List<String> optional, Consumer<Row> reader) {
        read(text, required, optional, false, reader);
    }

    /** For files whose columns restrict, so that none may be dropped in silence. Only a heading with # is ignored. */
    public static void readStrictly(String text, List<String> required, List<String> optional, Consumer<Row> reader) {
        read(text, required, optional, true, reader);
    }

    private static void read(
            String file, List<String> required, List<String> optional, boolean strict, Consumer<Row> reader) {
        String text = Text.withoutByteOrderMark(file);
        Line top = findHeading(text, required);
        List<String> heading = heading(top, required, optional);
        if (strict) {
            refuseIgnored(top, heading, optional);
        }
        Csv csv = new Csv(text, top.separator);
        for (Line line = csv.nextFilled(); line != null; line = csv.nextFilled()) {
            if (line.number < top.number) {
                requireTitle(line, top, required);
            } else if (line.number > top.number) {
                requireHeadings(line, top, strict);
                reader.accept(new Row(line.number, heading, line.cells, top.separator));
            }
        }
    }

    /** The line, and the separator, that give the most of the required columns. */
    private static Line findHeading(String text, List<String> required) {
        Line best = null;
        InvalidInputException fault =
                new InvalidInputException("line 1", "expected the heading " + String.join(",", required));
        for (char separator : SEPARATORS) {
            Csv csv = new Csv(text, separator);
            try {
                Line line = csv.nextFilled();
                for (int i = 0; i < TOP_LINES && line != null; i++, line = csv.nextFilled()) {
                    best = best == null || countIn(line, required) > countIn(best, required) ? line : best;
                }
            } catch (InvalidInputException e) {
                // If this separator wins, the same fault is met again.
                fault = e;
            }
        }
        if (best == null) {
            throw fault;
        }
        return best;
    }

    private static long countIn(Line line, List<String> columns) {
        Set<String> cells = line.cells.stream().map(Names::fold).collect(Collectors.toSet());
        return columns.stream().map(Names::fold).filter(cells::contains).count();
    }

    /** A sheet that was sorted with its heading has rows above it, and none may be lost. */
    private static void requireTitle(Line line, Line top, List<String> required) {
        long filled = line.cells.stream().filter(cell -> !cell.isEmpty()).count();
        if (filled >= required.size() && !line.cells.get(0).startsWith("#")) {
            throw new InvalidInputException(
                    "line " + line.number,
                    "it stands above the heading on line " + top.number + "; move it below, or put # before a title");
        }
    }

    private static void requireHeadings(Line line, Line top, boolean strict) {
        if (line.cells.size() > top.cells.size()) {
            throw line.problem(
                    line.cells.size() - 1,
                    "there are more cells than headings; put quotes around a cell that holds a separator");
        }
        for (int i = 0; strict && i < line.cells.size(); i++) {
            if (top.cells.get(i).isEmpty() && !line.cells.get(i).isEmpty()) {
                throw line.problem(i, "this column has no heading; give it one, or # to have it ignored");
            }
        }
    }

    /** One line, with its line feed. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
    public static String line(Collection<?> cells) {
        List<String> written = new ArrayList<>();
        for (Object cell : cells) {
            String text = cell.toString().matches("(?s)\\s*[=+@-].*") ? "'" + cell : cell.toString();
            written.add(text.matches("(?s).*[\",;\t\r\n].*") ? '"' + text.replace("\"", "\"\"") + '"' : text);
        }
        return String.join(",", written) + "\n";
    }

    /** A number without an exponent or trailing zeros. */
    public static String digits(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }

    private static List<String> heading(Line top, List<String> required, List<String> optional) {
        List<String> known = new ArrayList<>(required);
        known.addAll(optional);
        List<String> heading = new ArrayList<>();
        for (String cell : top.cells) {
            String where = "line " + top.number + ", column " + (heading.size() + 1);
            String column = !cell.startsWith("#") && resembles(cell, known)
                    ? Fields.at(where, () -> Names.find("heading", cell, known, Map.of()))
                    : IGNORED;
            if (!column.equals(IGNORED) && heading.contains(column)) {
                throw new InvalidInputException(where, column + " is given twice; keep one");
            }
            heading.add(column);
        }
        for (String column : required) {
            if (!heading.contains(column)) {
                throw new InvalidInputException(
                        "line " + top.number,
                        "the column " + column + " is missing; the file needs a heading with " + Names.join(required));
            }
        }
        return heading;
    }

    private static void refuseIgnored(Line top, List<String> heading, List<String> optional) {
        for (int i = 0; i < heading.size(); i++) {
            String cell = top.cells.get(i);
            if (heading.get(i).equals(IGNORED) && !cell.isEmpty() && !cell.startsWith("#")) {
                throw top.problem(
                        i,
                        "unknown heading " + Text.quote(cell) + "; use one of " + Names.join(optional)
                                + ", or put # before it to have the column ignored");
            }
        }
    }

    private static boolean resembles(String cell, List<String> known) {
        String typed = Names.fold(cell);
        return Names.nearest(typed, known).isPresent()
                || known.stream().anyMatch(name -> Names.fold(name).regionMatches(0, typed, 0, 5));
    }

    /** The next line that has something in a cell; null at the end. */
    private @Nullable Line nextFilled() {
        while (position < text.length()) {
            Line next = new Line(line, separator, nextLine());
            if (!next.cells.isEmpty()) {
                return next;
            }
        }
        return null;
    }

    /** The cells of the next line, less the empty ones at its end. */
    private List<String> nextLine() {
        List<String> cells = new ArrayList<>();
        do {
            if (cells.size() == MOST_COLUMNS) {
                throw new InvalidInputException(
                        "line " + line, "there are more cells than the limit of " + MOST_COLUMNS);
            }
            cells.add(nextCell(cells.size() + 1));
        } while (skip(separator));
        skip('\r');
        skip('\n');
        line++;
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        return cells;
    }

    private String nextCell(int column) {
        while (text.startsWith(" ", position)) {
            position++;
        }
        String quoted = skip('"') ? restOfQuoted(column) : "";
        int start = position;
        while (position < text.length() && !endsCell(text.charAt(position))) {
            position++;
        }
        return Text.trim(quoted.concat(text.substring(start, position)).replace('\u00a0', ' '));
    }

    private String restOfQuoted(int column) {
        String where = "line " + line + ", column " + column;
        StringBuilder cell = new StringBuilder();
        while (position < text.length()) {
            char c = text.charAt(position++);
            if (c == '"' && !skip('"')) {
                return cell.toString();
            }
            line += c == '\n' || (c == '\r' && !text.startsWith("\n", position)) ? 1 : 0;
            cell.append(c);
        }
        throw new InvalidInputException(where, "this quote is never closed; the file may be cut short");
    }

    private boolean endsCell(char c) {
        return c == separator || c == '\n' || c == '\r';
    }

    private boolean skip(char expected) {
        boolean found = position < text.length() && text.charAt(position) == expected;
        position += found ? 1 : 0;
        return found;
    }
}
