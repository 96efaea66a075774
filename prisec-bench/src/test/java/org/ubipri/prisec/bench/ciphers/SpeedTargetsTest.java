package org.ubipri.prisec.bench.ciphers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.suite.Suite;

class SpeedTargetsTest {
    @Test
    void everyJavaLibraryOpensWhatItSeals() throws Exception {
        for (Cell cell : Cell.of(List.of(Library.PRISEC, Library.JDK, Library.TINK, Library.BOUNCY_CASTLE))) {
            if (cell.bytes() == 16 && cell.work() != Cell.Work.SEAL) {
                Operation operation = Operation.of(cell);
                assertThat(operation.run().clone()).hasSize(16).isEqualTo(operation.run());
            }
        }
    }

    @Test
    void aMissIsNamedAndEachCipherCountsOnce() {
        Figures figures = madeUp(List.of(Library.values()));

        assertThat(SpeedTargets.table(figures, 24, 5e8))
                .contains("geometric mean at 16 bytes | 1.8× | 4.00× | yes |")
                .contains("geometric mean at 1 KiB | 1× | 2.83× | yes |")
                .contains("| 0.8× | 0.50× (CHACHA20-POLY1305, seal, 1 KiB) | **no** |")
                .contains("against Crypto++, at worst | 1× | 0.50× (CHACHA20-POLY1305, seal, 1 KiB) | **no** |")
                .contains("the same on the newest JDK | 1× | 1.00× (CHACHA20-POLY1305, seal, 16 bytes) | yes |")
                .contains("OpenSSL from 64 KiB, at worst | 0.8× | 1.00× (CHACHA20-POLY1305, seal, 64 KiB) | yes |")
                .contains("OpenSSL from 64 KiB, at worst | 0.9× | 4.00× (AES-128-GCM, seal, 64 KiB) | yes |")
                .contains("encrypt and decrypt | 1× | 8.00× | yes |")
                .contains("| nothing | 24 bytes | **no** |");
    }

    @Test
    void whatWasNotMeasuredIsNeverMet() {
        String table = SpeedTargets.table(madeUp(List.of(Library.PRISEC)), 0, Double.NaN);

        assertThat(table.lines().filter(row -> row.matches(".*(Crypto|Bouncy|Tink|worst|newest|select).*")))
                .hasSize(15)
                .allMatch(row -> row.contains("not measured"));
    }

    @Test
    void aRunReplacesOnlyItsOwnPartOfThePage(@TempDir Path folder) throws Exception {
        Path file = Files.copy(Path.of("../docs/performance.md"), folder.resolve("performance.md"));
        Figures figures = madeUp(List.of(Library.values()));

        new ResultsPage(file).write("first run\n", figures);
        new ResultsPage(file).write("second run\n", figures);

        assertThat(file).content().startsWith("# Performance").contains("second run", "## Method");
        assertThat(file).content().doesNotContain("first run");
        assertThat(folder.resolve("cipher-speed.svg")).content().contains(">400 ns<");
        assertThat(Files.readAllLines(folder.resolve("cipher-speed.csv"))).allMatch(row -> row.split(",").length == 7);
    }

    /** PRISEC takes 100 ns and its rivals 400, but for ChaCha20 at 1 KiB, where it takes 800. */
    private static Figures madeUp(List<Library> libraries) {
        Figures figures = new Figures();
        for (Cell cell : Cell.of(libraries)) {
            double ours = cell.suite() == Suite.CHACHA20_POLY1305 && cell.bytes() == 1024 ? 800 : 100;
            double nanos = cell.library() == Library.PRISEC ? ours : 400;
            List.of(9 * nanos, nanos, 1.0).forEach(launch -> figures.add(cell, launch));
        }
        return figures;
    }
}
