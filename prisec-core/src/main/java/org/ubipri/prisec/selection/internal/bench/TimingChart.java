package org.ubipri.prisec.selection.internal.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.ubipri.prisec.selection.internal.cost.Timing;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** Benchmark times as an SVG bar chart: a row for each suite and a panel for each payload size. */
public final class TimingChart {
    private static final int LABEL_WIDTH = 170;
    private static final int PANEL_WIDTH = 190;
    private static final int BAR_WIDTH = 120;
    private static final int ROW_HEIGHT = 22;
    private static final int TOP = 92;
    private static final int LEAST_WIDTH = 640;

    private final List<Timing> timings;
    private final List<Suite> suites;
    private final List<Integer> sizes;
    private final StringBuilder svg = new StringBuilder();

    private TimingChart(List<Timing> timings) {
        this.timings = timings;
        suites = timings.stream().map(Timing::suite).distinct().collect(Collectors.toList());
        sizes = timings.stream().map(Timing::bytes).distinct().sorted().collect(Collectors.toList());
    }

    public static String toSvg(List<Timing> timings) {
        return new TimingChart(timings).draw();
    }

    private String draw() {
        int width = Math.max(LEAST_WIDTH, LABEL_WIDTH + sizes.size() * PANEL_WIDTH + 10);
        int height = TOP + suites.size() * ROW_HEIGHT + 16;
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' role='img'"
                        + " font-family='sans-serif' font-size='12' fill='#1f2933'>",
                width, height);
        add("<title>Time to seal and to open one message</title>");
        add("<rect width='%d' height='%d' fill='#ffffff'/>", width, height);
        add("<text x='16' y='28' font-size='16' font-weight='bold'>Time to seal and to open one message</text>");
        add(
                "<text x='16' y='48'>Upper bar and figure: seal. Lower bar: open. Each panel has its own scale; its fastest seal is green.</text>");
        for (Suite suite : suites) {
            if (suites.indexOf(suite) % 2 == 0) {
                add("<rect x='10' y='%d' width='%d' height='%d' fill='#f3f5f7'/>", top(suite), width - 20, ROW_HEIGHT);
            }
            add("<text x='16' y='%d'>%s</text>", top(suite) + 15, suite);
        }
        sizes.forEach(this::drawPanel);
        add("</svg>");
        return svg.toString();
    }

    private void drawPanel(int bytes) {
        int left = LABEL_WIDTH + sizes.indexOf(bytes) * PANEL_WIDTH;
        List<Timing> panel =
                timings.stream().filter(timing -> timing.bytes() == bytes).collect(Collectors.toList());
        double fastest = panel.stream().mapToDouble(Timing::sealNanos).min().orElse(0);
        double slowest = panel.stream()
                .mapToDouble(timing -> Math.max(timing.sealNanos(), timing.openNanos()))
                .max()
                .orElse(1);
        add("<text x='%d' y='%d' font-weight='bold'>%s</text>", left, TOP - 10, Amounts.size(bytes));
        for (Timing timing : panel) {
            int top = top(timing.suite());
            boolean wins = timing.sealNanos() == fastest;
            double seal = Math.max(1, BAR_WIDTH * timing.sealNanos() / slowest);
            double open = Math.max(1, BAR_WIDTH * timing.openNanos() / slowest);
            add(
                    "<rect x='%d' y='%d' width='%.1f' height='9' fill='%s'/>",
                    left, top + 3, seal, wins ? "#12805c" : "#3b6ea5");
            add("<rect x='%d' y='%d' width='%.1f' height='6' fill='#a9bfd8'/>", left, top + 13, open);
            add(
                    "<text x='%.1f' y='%d'%s>%s</text>",
                    left + Math.max(seal, open) + 5,
                    top + 15,
                    wins ? " font-weight='bold' fill='#12805c'" : "",
                    Amounts.time(timing.sealNanos()));
        }
    }

    private int top(Suite suite) {
        return TOP + suites.indexOf(suite) * ROW_HEIGHT;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
