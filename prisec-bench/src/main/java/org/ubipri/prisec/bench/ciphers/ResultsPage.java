package org.ubipri.prisec.bench.ciphers;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.bench.ciphers.Cell.Work;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** The Markdown page whose figures a run replaces. The chart and the full figures go beside it. */
final class ResultsPage {
    private static final String BEGIN = "<!-- CipherSpeed writes from here -->";
    private static final String END = "<!-- to here -->";

    private final Path file;

    ResultsPage(Path file) throws IOException {
        this.file = file;
        String text = Files.readString(file);
        if (!text.contains(BEGIN) || text.indexOf(END, text.indexOf(BEGIN)) < 0) {
            throw new IOException(file + " needs the lines " + BEGIN + " and " + END);
        }
    }

    void write(String report, Figures figures) throws IOException {
        Files.writeString(file.resolveSibling("cipher-speed.svg"), PeerChart.toSvg(figures));
        Files.writeString(file.resolveSibling("cipher-speed.csv"), figures.toCsv());
        String text = Files.readString(file);
        int begin = text.indexOf(BEGIN);
        Files.writeString(
                file,
                text.substring(0, begin) + BEGIN + "\n" + report + """

                ![Sealing speed beside other libraries](cipher-speed.svg)

                [`cipher-speed.csv`](cipher-speed.csv) has every library's figures, with their range over the launches.
                """ + text.substring(text.indexOf(END, begin)));
    }

    static String text(Figures figures, String targets, int launches, int rounds) throws IOException {
        return "Measured on " + processor() + " with " + Runtime.getRuntime().availableProcessors() + " cores and Java "
                + System.getProperty("java.version") + ", in " + launches + " launches of " + rounds
                + " rounds. A ratio above 1 means that PRISEC is faster.\n\n" + targets
                + "\n| seal / open | 16 bytes | 1 KiB | 64 KiB | 1 MiB | a whole 16-byte message |\n|---|---|---|---|---|---|\n"
                + Stream.of(Suite.values()).map(suite -> row(figures, suite)).collect(joining());
    }

    private static String row(Figures figures, Suite suite) {
        StringBuilder row = new StringBuilder("| " + suite);
        for (int bytes : Cell.SIZES) {
            Cell seal = new Cell(Library.PRISEC, suite, bytes, Work.SEAL);
            row.append(" | ")
                    .append(
                            seal.exists()
                                    ? Amounts.time(figures.nanos(seal)) + " / "
                                            + Amounts.time(figures.nanos(seal.doing(Work.OPEN)))
                                    : "too long for CCM");
        }
        return row + " | " + Amounts.time(figures.nanos(new Cell(Library.PRISEC, suite, 16, Work.MESSAGE))) + " |\n";
    }

    private static String processor() throws IOException {
        Path info = Path.of("/proc/cpuinfo");
        List<String> lines = Files.isReadable(info) ? Files.readAllLines(info) : List.of();
        return lines.stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).trim())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
    }
}
