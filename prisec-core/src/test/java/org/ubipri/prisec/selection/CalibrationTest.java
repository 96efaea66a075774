package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.ubipri.prisec.selection.Requests.guest;
import static org.ubipri.prisec.selection.Requests.select;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.selection.internal.bench.BenchmarkPlan;
import org.ubipri.prisec.selection.internal.cost.Timing;
import org.ubipri.prisec.selection.spi.PolicyTable;
import org.ubipri.prisec.suite.Suite;

class CalibrationTest {
    private static final String CSV = """
            suite,bytes,sealNanos,openNanos
            LEA-128-GCM,16,100.5,100.5
            LEA-128-GCM,1024,9000,9000
            RC6-128-GCM,16,500,500
            RC6-128-GCM,1024,2000,2000
            """;

    private static Benchmark brief(Set<Suite> suites, Set<Integer> sizes) {
        return new Benchmark(new BenchmarkPlan(
                suites, sizes, Duration.ofMillis(1), 3, Duration.ZERO, Duration.ofMinutes(1), false, System::nanoTime));
    }

    /** The two suites of {@link #CSV}, under it. */
    private static SelectionRequest timed(String profile) {
        return guest(profile)
                .among(Set.of(Suite.LEA_128_GCM, Suite.RC6_128_GCM))
                .withCalibration(Calibration.parse(CSV));
    }

    @Test
    void outranksPublishedFiguresAndFollowsThePayloadSize() {
        SelectionRequest request = timed("redmi-note-3");

        Selection small = select(request.withBytes(32));
        assertThat(small.suite()).isEqualTo(Suite.LEA_128_GCM);
        assertThat(small.why()).contains("measured here");
        assertThat(small.toJson()).doesNotContain("does not compare");
        assertThat(Requests.reason(small, Suite.RC6_128_GCM)).contains("more than", "LEA-128-GCM", "measured here");
        assertThat(select(request.withBytes(4096)).suite()).isEqualTo(Suite.RC6_128_GCM);
    }

    @Test
    void aPartialCalibrationSaysWhatItLeavesToThePublishedEvidence() {
        Selection choice = select(guest("redmi-note-3").withCalibration(Calibration.parse(CSV)));

        assertThat(choice.suite()).isEqualTo(Suite.AES_128_GCM);
        assertThat(choice.toJson()).contains("does not compare 22 of the 24 possible suites");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            redmi-note-3 | 4096 | measured here
            redmi-note-3 | 4097 | estimated
            redmi-note-3 | 3 | estimated
            {'base': 'redmi-note-3', 'radio': 'ble'} | 16 | estimated
            {'base': 'redmi-note-3', 'radio': 'ble', 'activeMilliwatts': 900} | 16 | measured here
            """)
    void aFigureStretchedFarOrTimesAGuessedPowerIsAnEstimate(String profile, int bytes, String grade) {
        SelectionRequest request = timed(profile).withBytes(bytes);

        assertThat(Requests.document(request).text("grade")).isEqualTo(grade);
        assertThat(select(request).suite()).isIn(Suite.LEA_128_GCM, Suite.RC6_128_GCM);
    }

    @Test
    void batteryLifeDoesNotCallAGuessedEnergyMeasured() {
        SelectionRequest request =
                timed("{'base': 'redmi-note-3', 'sleepMicrowatts': 9000}").withInterval(Duration.ofMinutes(1));

        assertThat(select(request).toJson()).containsPattern("Sealing takes [^(]+\\(estimated; prisec-bench");
    }

    @Test
    void givesAnAppItsFiguresAndAChart() {
        Calibration calibration = Calibration.parse(CSV);

        assertThat(calibration.measurements())
                .hasSize(4)
                .extracting(Calibration.Measurement::suite, Calibration.Measurement::bytes)
                .startsWith(tuple(Suite.RC6_128_GCM, 16));
        assertThat(Calibration.parse("suite,bytes,sealNanos,openNanos,setupNanos\nACORN-128,16,1,2,3")
                        .measurements())
                .extracting(
                        Calibration.Measurement::sealNanos,
                        Calibration.Measurement::openNanos,
                        Calibration.Measurement::setupNanos)
                .containsExactly(tuple(1.0, 2.0, 3.0));
        assertThat(calibration.toSvg()).startsWith("<svg ").contains(">LEA-128-GCM<", ">1 KiB<", ">9 µs<");
    }

    @Test
    void changesTheTableForItsProfileAlone() {
        assertThat(PolicyTable.of(
                                Selector.standard(),
                                Map.of("esp32", Calibration.parse(CSV + "CHACHA20-POLY1305,16,900,900")))
                        .toCsv())
                .contains("esp32,PRIVATE,GUEST,LEA-128-GCM", "wemos-d1,PRIVATE,GUEST,CHACHA20-POLY1305");
    }

    @Test
    void keySetUpCountsWhenMessagesAreRare() {
        SelectionRequest request = guest("redmi-note-3")
                .among(Set.of(Suite.TWOFISH_128_GCM, Suite.ASCON_AEAD128))
                .withBytes(16)
                .withCalibration(Calibration.parse("""
                suite,bytes,sealNanos,openNanos,setupNanos
                TWOFISH-128-GCM,16,100,100,20000
                ASCON-AEAD128,16,200,200,0
                """));

        assertThat(select(request).suite()).isEqualTo(Suite.TWOFISH_128_GCM);
        assertThat(select(request.withInterval(Duration.ofHours(6))).suite()).isEqualTo(Suite.ASCON_AEAD128);
    }

    @Test
    void readsTheSameFromASpreadsheet() {
        List<String> saved = List.of(
                Calibration.parse(CSV).toCsv(),
                "\uFEFF" + CSV.replace("\n", "\r\n"),
                CSV.replace("\n", "\r"),
                "sep=;\n" + CSV.replace(',', ';').replace('.', ','),
                CSV.replace(',', '\t').toLowerCase(Locale.ROOT),
                CSV.replaceAll("[^,\n]+", " \"$0\" ").replace("\n", ",,\n,,,\n"),
                CSV.replace("\n", ",Remarks,,fine\n"),
                "My phone, in June\n\n# bytes, and times\n" + CSV.replace(',', ';'),
                "Details,Values\n" + CSV,
                CSV.replaceAll("(?m)^", ","),
                CSV.replaceAll("\\d+\\.\\d+", "\"$0\"").replace('.', ','),
                CSV.replace(",", "\u200b,\u202f"),
                CSV.replace("9000", "9.00E+03").replace("sealNanos", "Seal nanos"));

        assertThat(saved).allSatisfy(text -> assertThat(Calibration.parse(text)).isEqualTo(Calibration.parse(CSV)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            AES-128-GMC,16,1,1      | line 6, column 1 (suite): unknown suite 'AES-128-GMC'; did you mean AES-128-GCM?
            AES-128-GCM,1.5,1,1     | line 6, column 2 (bytes): expected a whole number
            AES-128-GCM,1.000,1,1   | line 6, column 2 (bytes): expected a whole number
            AES-128-CCM-8,65536,1,1 | line 6, column 2 (bytes): expected a number from 0 to 65535
            AES-128-GCM,16,NaN,1    | line 6, column 3 (sealNanos): expected a number
            AES-128-GCM,16,-4,1     | line 6, column 3 (sealNanos): expected a number
            AES-128-GCM,16,0,1      | line 6, column 3 (sealNanos): expected a number
            AES-128-GCM,16,1e999,1  | line 6, column 3 (sealNanos): expected a number
            AES-128-GCM,16,1        | line 6, column 4 (openNanos): expected a number
            AES-128-GCM,16,1,1,1    | line 6, column 5: there are more cells than headings
            AES-128-GCM,"16,1,1     | line 6, column 2: this quote is never closed
            RC6-128-GCM,16,1,1      | line 6, column 2 (bytes): RC6-128-GCM at 16 bytes is also on line 4
            """)
    void refusesTheWholeFileForOneBadRow(String row, String message) {
        assertThatThrownBy(() -> Calibration.parse(CSV + row))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            suite,bytes,sealNanos,openNanos,stupNanos  | line 1, column 5: unknown heading 'stupNanos'; did you mean setupNanos?
            suite,bytes,sealNanos,openNanos,setup (ns) | line 1, column 5: unknown heading 'setup (ns)'
            suite,bytes,sealNanos,openNanos,Bytes      | line 1, column 5: bytes is given twice
            My phone                                   | line 1: the column suite is missing; the file needs a heading
            """)
    void aSlipInTheHeadingIsNotTakenForAColumnOfRemarks(String heading, String message) {
        assertThatThrownBy(() -> Calibration.parse(heading + "\nACORN-128,1,1,1,1"))
                .hasMessageStartingWith(message);
    }

    @Test
    void doesNotGuessWhetherACommaMarksThousands() {
        assertThatThrownBy(() -> Calibration.parse("suite;bytes;sealNanos;openNanos\nAES-128-GCM;16;1,250;900"))
                .hasMessageStartingWith("line 2, column 3 (sealNanos): '1,250' could be");
        assertThatThrownBy(() -> Calibration.parse("suite,bytes,sealNanos,openNanos\nAES-128-GCM,16,\"1,250\",900"))
                .hasMessageStartingWith("line 2, column 3 (sealNanos): '1,250' could be");
    }

    @Test
    void aNoteCannotBecomeAFormula() {
        Calibration noted =
                Calibration.parse("suite,bytes,sealNanos,openNanos,implementation\nACORN-128,1,1,1,\"=A1,\"\"x\"\"\"");

        assertThat(noted.toCsv()).doesNotContain("=");
        assertThat(Calibration.parse(noted.toCsv())).isEqualTo(noted);
    }

    @Test
    void aBenchmarkTimesEverySuiteAtEverySizeThatItSeals() throws InterruptedException {
        List<Integer> progress = new ArrayList<>();
        Calibration calibration =
                brief(EnumSet.allOf(Suite.class), Set.of(0, 65_536)).run(progress::add);

        assertThat(Timing.readCsv(calibration.toCsv())).hasSize(24 + 18);
        assertThat(Calibration.parse(calibration.toCsv())).isEqualTo(calibration);
        assertThat(progress).isSorted().doesNotHaveDuplicates().startsWith(0).endsWith(100);
    }

    @Test
    void aBenchmarkReportsWhatItsClockSays() throws InterruptedException {
        AtomicLong clock = new AtomicLong();
        Benchmark benchmark =
                brief(Set.of(Suite.ASCON_AEAD128), Set.of(16)).withClock(() -> clock.addAndGet(1_000_000));

        assertThat(benchmark.run(percent -> {}).toCsv()).contains("\nASCON-AEAD128,16,1000000,1000000,0,");
    }

    @Test
    void nothingIsTimedUntilTheWarmUpHasHadItsTimeOnThePlansClock() throws InterruptedException {
        Duration warmUp = Duration.ofHours(1);
        AtomicLong clock = new AtomicLong();
        AtomicLong warmUpEnd = new AtomicLong();
        BenchmarkPlan plan = new BenchmarkPlan(
                Set.of(Suite.ASCON_AEAD128),
                Set.of(16),
                warmUp,
                1,
                Duration.ZERO,
                Duration.ofDays(1),
                true,
                () -> clock.addAndGet(Duration.ofMinutes(1).toNanos()));

        new Benchmark(plan).run(percent -> warmUpEnd.compareAndSet(0, percent >= 15 ? clock.get() : 0));

        assertThat(warmUpEnd.get()).isGreaterThanOrEqualTo(warmUp.toNanos());
    }

    @Test
    void aBenchmarkStopsWhenInterrupted() {
        assertThatThrownBy(() ->
                        Benchmark.paper().run(percent -> Thread.currentThread().interrupt()))
                .isInstanceOf(InterruptedException.class);
    }
}
