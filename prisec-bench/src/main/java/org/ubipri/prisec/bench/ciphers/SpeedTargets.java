package org.ubipri.prisec.bench.ciphers;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.averagingDouble;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.ubipri.prisec.bench.ciphers.Cell.Work;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.suite.Suite;

/** The project's targets for speed as a Markdown table, each with what was measured and whether that meets it. */
final class SpeedTargets {
    static final Cell MESSAGE = new Cell(Library.PRISEC, Suite.AES_128_GCM, 16, Work.MESSAGE);

    private final Figures figures;
    private final List<String> rows =
            new ArrayList<>(List.of("| work | target | measured | met |", "|---|---|---|---|"));

    private SpeedTargets(Figures figures) {
        this.figures = figures;
    }

    static String table(Figures figures, double bytesPerMessage, double selectNanos) {
        SpeedTargets targets = new SpeedTargets(figures);
        targets.againstCryptoPp();
        targets.standardSuites();
        targets.againstBouncyCastle(Library.PRISEC, "", 5);
        targets.againstBouncyCastle(Library.PORTABLE, ", portable path", 2);
        targets.wholeMessage(bytesPerMessage);
        targets.openingAgainstSealing();
        String select = Double.isNaN(selectNanos) ? "" : Amounts.time(selectNanos);
        targets.row("`prisec select`, start to end", "under 1 s", selectNanos, select, selectNanos < 1e9);
        return String.join("\n", targets.rows) + "\n";
    }

    private void againstCryptoPp() {
        List<Cell> papers = cells(Library.PRISEC, cell -> cell.suite().compareTo(Suite.CHACHA20_POLY1305) <= 0);
        for (int bytes : Cell.SIZES) {
            // A cipher counts once, however many key sizes it has.
            double mean = Math.exp(papers.stream()
                    .filter(cell -> cell.bytes() == bytes)
                    .collect(groupingBy(
                            cell -> Library.cipherOf(cell.suite()),
                            averagingDouble(cell -> Math.log(figures.lead(cell, Library.CRYPTOPP)))))
                    .values()
                    .stream()
                    .collect(averagingDouble(log -> log)));
            double least = bytes == 16 ? 1.8 : 1;
            String work = "the paper's six ciphers against Crypto++, geometric mean at " + Amounts.size(bytes);
            row(work, Amounts.number(least) + "×", mean, times(mean), mean >= least);
        }
        worst("the worst of those suites and sizes", papers, Library.CRYPTOPP, 0.8);
    }

    private void standardSuites() {
        Predicate<Cell> chaCha = cell -> cell.suite() == Suite.CHACHA20_POLY1305;
        Predicate<Cell> aes = cell -> Library.cipherOf(cell.suite()).equals("AES-GCM");
        Predicate<Cell> large = cell -> cell.bytes() >= 1 << 16;
        worst("ChaCha20-Poly1305 against Crypto++, at worst", cells(Library.PRISEC, chaCha), Library.CRYPTOPP, 1);
        worst("the same on the newest JDK", cells(Library.NEWEST, chaCha), Library.CRYPTOPP, 1);
        worst(
                "ChaCha20-Poly1305 on the newest JDK against OpenSSL from 64 KiB, at worst",
                cells(Library.NEWEST, chaCha.and(large)),
                Library.OPENSSL,
                0.8);
        worst(
                "AES-GCM against OpenSSL from 64 KiB, at worst",
                cells(Library.PRISEC, aes.and(large)),
                Library.OPENSSL,
                0.9);
    }

    private void againstBouncyCastle(Library ours, String path, double least) {
        Predicate<Cell> batched =
                cell -> cell.bytes() > 16 && cell.suite().name().matches("(SPECK|LEA).*GCM");
        worst(
                "SPECK128 and LEA against Bouncy Castle's GCM from 1 KiB" + path + ", at worst",
                cells(ours, batched),
                Library.BOUNCY_CASTLE,
                least);
        worst(
                "every other suite and size against Bouncy Castle" + path + ", at worst",
                cells(ours, batched.negate().and(cell -> Library.BOUNCY_CASTLE.has(cell.suite()))),
                Library.BOUNCY_CASTLE,
                1);
    }

    private void wholeMessage(double bytesPerMessage) {
        Cell tink = MESSAGE.by(Library.TINK);
        double lead =
                (figures.nanos(tink.doing(Work.SEAL)) + figures.nanos(tink.doing(Work.OPEN))) / figures.nanos(MESSAGE);
        String work = "a whole 16-byte AES-128-GCM message against Tink's encrypt and decrypt";
        row(work, "1×", lead, times(lead), lead > 1);
        String allocated = Amounts.number(bytesPerMessage) + " bytes";
        row("what that message allocates, given buffers", "nothing", bytesPerMessage, allocated, bytesPerMessage == 0);
    }

    private void openingAgainstSealing() {
        ToDoubleFunction<Cell> share = cell -> figures.nanos(cell) / figures.nanos(cell.doing(Work.SEAL));
        Cell furthest = cells(Library.PRISEC, cell -> cell.work() == Work.OPEN).stream()
                .max(comparingDouble(cell -> Math.abs(share.applyAsDouble(cell) - 1)))
                .orElseThrow();
        double gap = share.applyAsDouble(furthest) - 1;
        String measured = String.format(Locale.ROOT, "%+.1f%% (%s)", 100 * gap, furthest);
        row("time to open against time to seal, at the widest", "within 10%", gap, measured, Math.abs(gap) <= 0.1);
    }

    private void worst(String work, List<Cell> cells, Library rival, double least) {
        Cell worst = cells.stream()
                .min(comparingDouble(cell -> figures.lead(cell, rival)))
                .orElseThrow();
        double lead = figures.lead(worst, rival);
        row(work, Amounts.number(least) + "×", lead, times(lead) + " (" + worst + ")", lead >= least);
    }

    private void row(String work, String target, double value, String measured, boolean met) {
        String outcome = Double.isNaN(value) ? "not measured | " : measured + " | " + (met ? "yes" : "**no**");
        rows.add("| " + work + " | " + target + " | " + outcome + " |");
    }

    private static List<Cell> cells(Library library, Predicate<Cell> wanted) {
        return Cell.of(List.of(library)).stream()
                .filter(cell -> cell.work() != Work.MESSAGE && wanted.test(cell))
                .toList();
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2f×", ratio);
    }
}
