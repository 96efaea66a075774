package org.ubipri.prisec.bench.ciphers;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** Sealing speed as an SVG chart: a band for each cipher, a bar for each library, and a panel for each size. */
final class PeerChart {
    private static final int LEFT = 260;
    private static final int PANEL = 210;
    private static final int BAR = 140;
    private static final int ROW = 15;
    private static final int GAP = 12;
    private static final int TOP = 88;
    private static final int WIDTH = LEFT + Cell.SIZES.size() * PANEL + 10;
    private static final Map<Library, String> OUR_COLOURS =
            Map.of(Library.PRISEC, "#12805c", Library.NEWEST, "#0b5c42", Library.PORTABLE, "#7cc4a9");

    private final Figures figures;
    private final StringBuilder body = new StringBuilder();
    private int top = TOP;

    private PeerChart(Figures figures) {
        this.figures = figures;
    }

    static String toSvg(Figures figures) {
        return new PeerChart(figures).draw();
    }

    private String draw() {
        add("<text x='16' y='28' font-size='16' font-weight='bold'>Sealing, beside other libraries</text>");
        add(
                "<text x='16' y='48'>A longer bar is faster; each group is scaled to its fastest. The figure is the time for one message.</text>");
        for (int bytes : Cell.SIZES) {
            add("<text x='%d' y='%d' font-weight='bold'>%s</text>", left(bytes), TOP - 10, Amounts.size(bytes));
        }
        Stream.of(Suite.values())
                .filter(suite -> suite.keyBits() == 128 || suite == Suite.CHACHA20_POLY1305)
                .forEach(this::drawBand);
        return String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' role='img' \
                font-family='sans-serif' font-size='11' fill='#1f2933'>
                <title>Sealing speed of PRISEC, Crypto++, OpenSSL, the JDK, Tink and Bouncy Castle</title>
                <rect width='%1$d' height='%2$d' fill='#ffffff'/>
                %3$s</svg>
                """, WIDTH, top + 6, body);
    }

    private void drawBand(Suite suite) {
        List<Library> libraries = Stream.of(Library.values())
                .filter(library -> figures.has(seal(library, suite, 16)))
                .toList();
        int height = libraries.size() * ROW + GAP;
        add("<rect x='10' y='%d' width='%d' height='%d' fill='#f3f5f7'/>", top, WIDTH - 20, height - 4);
        add("<text x='16' y='%d' font-weight='bold'>%s</text>", top + 15, suite);
        for (int row = 0; row < libraries.size(); row++) {
            int y = top + 5 + row * ROW;
            add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + 10, libraries.get(row));
            for (int bytes : Cell.SIZES) {
                drawBar(seal(libraries.get(row), suite, bytes), libraries, y);
            }
        }
        top += height;
    }

    private void drawBar(Cell cell, List<Library> rivals, int y) {
        if (!figures.has(cell)) {
            return;
        }
        double share = rivals.stream()
                .mapToDouble(rival -> figures.lead(cell, rival))
                .min()
                .orElseThrow();
        double length = Math.max(1, BAR * share);
        String colour = OUR_COLOURS.getOrDefault(cell.library(), "#9aa5b1");
        int x = left(cell.bytes());
        add("<rect x='%d' y='%d' width='%.1f' height='11' fill='%s'/>", x, y + 1, length, colour);
        add("<text x='%.1f' y='%d'>%s</text>", x + length + 4, y + 10, Amounts.time(figures.nanos(cell)));
    }

    private static Cell seal(Library library, Suite suite, int bytes) {
        return new Cell(library, suite, bytes, Cell.Work.SEAL);
    }

    private static int left(int bytes) {
        return LEFT + Cell.SIZES.indexOf(bytes) * PANEL;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        body.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
