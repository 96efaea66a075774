package org.ubipri.prisec.selection.spi.evidence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.selection.internal.cost.Cost;
import org.ubipri.prisec.selection.internal.cost.Curve;
import org.ubipri.prisec.selection.internal.cost.Quantity;
import org.ubipri.prisec.selection.internal.cost.Study;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.util.LinearFit;
import org.ubipri.prisec.suite.Suite;

class EvidenceTest {
    private static List<Figure> figures(String platform, Predicate<Figure> wanted) {
        return Evidence.FIGURES.stream()
                .filter(figure -> figure.platform().equals(platform))
                .filter(wanted)
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1  | nist-lcw      | did you mean nist-lwc?
            2  | esp23         | did you mean esp32?
            3  | ''            | may not be empty
            4  | ''            | may not be empty
            5  | measured here | use one of measured on the platform, estimated
            6  | EAS           | did you mean AES?
            7  | 128.0         | expected a whole number
            8  | GMC           | did you mean GCM?
            9  | speed         | unknown metric
            10 | ''            | needs the payload size
            11 | fast          | expected a number
            12 | MB/s          | the unit of time is one of
            """)
    void aBadCellIsRefusedWithItsLineAndColumn(int column, String cell, String advice) {
        String[] cells = "nist-lwc,esp32,C,Table 1,estimated,AES,128,GCM,time,16,9,us".split(",", -1);
        cells[column - 1] = cell;
        List<Csv.Row> rows = new ArrayList<>();
        List<String> columns = List.of(Figure.HEADING.split(",", -1));
        Csv.read(Csv.line(columns) + String.join(",", cells), columns, List.of(), rows::add);
        Csv.Row row = rows.get(0);

        assertThatThrownBy(() -> Figure.readRanked(row))
                .hasMessageStartingWith("line 2, column " + column + " (")
                .hasMessageContaining(advice);
    }

    @Test
    void everyPlatformHasEvidenceAndNamesOnlyPlatformsAndFilesThatExist() {
        for (MeasuredPlatform platform : MeasuredPlatform.all()) {
            assertThat(Evidence.nearest(platform.id()))
                    .as(platform.id())
                    .anyMatch(
                            each -> !each.studies().isEmpty() || !each.claims().isEmpty());
        }
    }

    @Test
    void aSimulatedFigureIsNeverPassedOffAsMeasured() {
        Study simulated =
                new StudyReader(figures("arduino-uno", figure -> figure.grade() == Grade.ESTIMATED), 16).read();

        assertThat(simulated.costsIn(Quantity.NANOS).values())
                .isNotEmpty()
                .noneMatch(cost -> cost.estimatedFrom().isEmpty());
    }

    /** The paper's text gives these rates beside the tables that its coefficients come from. */
    @ParameterizedTest
    @CsvSource({
        "hx2790,256,NANOS,4724.55",
        "ipaq3970,256,NANOS,1035.29",
        "ipaq3970,128,MICROJOULES,2.11",
        "ipaq3970,256,MICROJOULES,1.53"
    })
    void rifaPousCoefficientsGiveBackItsRates(String platform, String keyBits, Quantity quantity, double published)
            throws IOException {
        List<Figure> coefficients = figures(
                platform,
                figure -> figure.cipher().equals("AES")
                        && figure.keyBits().equals(keyBits)
                        && figure.metric().quantity() == quantity);
        double perMegabyte = new StudyReader(coefficients, 0).line(coefficients).at(1 << 20);

        double kilobytesPerSecond = 1024 / (perMegabyte / 1e9);
        double megabytesPerJoule = 1 / (perMegabyte / 1e6);
        double modelled = quantity == Quantity.NANOS ? kilobytesPerSecond : megabytesPerJoule;
        String unit = quantity == Quantity.NANOS ? "KB/s" : "MB/J";

        assertThat(modelled).isCloseTo(published, withinPercentage(1));
        assertThat(Files.readString(Path.of("../docs/evidence.md")))
                .contains("| `%s` | AES-%s | %s %s | %s %4$s |"
                        .formatted(platform, keyBits, published, unit, Amounts.number(modelled)));
    }

    @ParameterizedTest
    @CsvSource({
        "arduino-uno,AES_128_GCM",
        "arduino-uno,AES_256_GCM",
        "arduino-uno,SPECK128_256_GCM",
        "arduino-due,AES_128_GCM",
        "arduino-due,SPECK128_256_GCM"
    })
    void anEstimateFromTheBareCipherIsCloseToTheMeasuredMode(String platform, Suite suite) {
        Predicate<Figure> library = figure -> figure.implementation().equals("Arduino Cryptography Library");
        Cost measured = new StudyReader(figures(platform, library), 0)
                .read()
                .costsIn(Quantity.NANOS)
                .get(suite);
        Cost estimated = new StudyReader(
                        figures(platform, library.and(figure -> !figure.mode().equals("GCM"))), 0)
                .read()
                .costsIn(Quantity.NANOS)
                .get(suite);

        assertThat(measured.estimatedFrom()).isEmpty();
        assertThat(estimated.estimatedFrom()).isNotEmpty();
        for (int bytes : List.of(16, 1024)) {
            assertThat(estimated.curve().at(bytes)).isCloseTo(measured.curve().at(bytes), withinPercentage(5));
        }
    }

    @Test
    void convertsThroughputAndCycles() {
        Study phone = Evidence.nearest("redmi-note-3").get(0).studies().get(0);
        Study board = Evidence.nearest("esp8266").get(0).studies().get(0);

        assertThat(phone.costsIn(Quantity.NANOS).get(Suite.AES_128_GCM).curve().at(10 << 20))
                .isCloseTo(10e9 / 426.964, within(1.0));
        assertThat(board.costsIn(Quantity.NANOS).get(Suite.AES_128_GCM).curve().at(16))
                .isCloseTo(9534 * 1000 / 80.0, within(1.0));
    }

    @Test
    void aFitFindsALineAndNeverANegativeCost() {
        LinearFit line = LinearFit.fit(Map.of(16, 532.0, 1024, 2548.0, 1 << 20, 2_097_652.0));

        assertThat(line.perByte()).isCloseTo(2, within(1e-6));
        assertThat(line.fixed()).isCloseTo(500, within(1e-3));
        assertThat(LinearFit.fit(Map.of(16, 900.0, 1024, 800.0)).perByte()).isZero();
        assertThat(LinearFit.fit(Map.of(1000, 10.0, 2000, 900.0)).fixed()).isZero();
    }

    @Test
    void aCurveGoesThroughItsMeasurements() {
        Curve curve = Curve.through(new TreeMap<>(Map.of(100, 300.0, 200, 400.0, 400, 1000.0)));

        assertThat(List.of(curve.at(100), curve.at(150), curve.at(300), curve.at(400)))
                .containsExactly(300.0, 350.0, 700.0, 1000.0);
        assertThat(curve.at(0)).isCloseTo(200, within(1e-6));
    }
}
