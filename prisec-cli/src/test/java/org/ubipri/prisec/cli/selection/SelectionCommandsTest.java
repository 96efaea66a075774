package org.ubipri.prisec.cli.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.cli.CommandRun.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cli.CommandRun;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Suite;

class SelectionCommandsTest {
    @TempDir
    Path folder;

    @Test
    void selectPrintsTheSuiteFirstAndThenEveryOther() {
        CommandRun outcome = run("select --profile redmi-note-3 --level advanced --environment private --interval 60");

        assertThat(outcome.out().lines().findFirst()).contains("AES-192-GCM");
        assertThat(outcome.out())
                .contains(Stream.of(Suite.values()).map(Suite::toString).toList())
                .contains("Sensors 19(19)", "Battery life");
    }

    @Test
    void selectReadsAProfileAndAPolicyInYaml() throws IOException {
        Path profile = Files.writeString(
                folder.resolve("node.yaml"), "architecture: avr\naesInstructions: no\nradio: 802.15.4\n");
        Path policy = Files.writeString(
                folder.resolve("policy.yaml"), "preset: standards\ndeny: [ascon-aead128, chacha20-poly1305]\n");

        CommandRun outcome = run("select --json --level 2 --environment 2 --profile", profile, "--policy", policy);

        assertThat(Fields.parse(outcome.out()).text("suite")).isEqualTo("AES-128-CCM-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            select --profile esp32 --level blocked --environment public | 3 | BLOCKED
            select --profile arduino-uno --level guest --environment public --bytes 9000 | 3 | NO_SUITE
            select --profile esp23 --level guest --environment public | 2 | did you mean esp32?
            select --profile missing.json --level guest --environment public | 2 | missing.json: there is no such file
            select --profile esp32 --level guest --environment public --bytes -1 | 2 | bytes
            select --profile esp32 --level guest --environment public --battery 101 | 2 | from 0 to 100
            select --profile esp32 --level guest --environment public --objective enrgy | 2 | did you mean energy?
            select --profile esp32 --level guest --environment public --bytes 16777217 | 2 | at most 16777216 bytes
            select --profile esp32 --level guest --environment public --bytes 999999999999MiB | 2 | at most 16777216 bytes
            select --profile esp32 --level guest --environment public --bytes 15% | 2 | such as 64, 16KiB or 1MiB
            bench --csv target/times --svg ./target/times | 2 | name the same file
            table --policy standard | 2 | did you mean standards?
            cipher PRESNT | 2 | did you mean PRESENT?
            bench --suite AES-128-CCM-8 --bytes 70000 | 2 | CCM stops at 65535
            bench --csv no-such-folder/times.csv | 2 | cannot be written
            """)
    void refusesWithItsStatusAndACure(String command, int status, String message) {
        CommandRun outcome = run(command);

        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.err()).contains(message);
        assertThat(outcome.out()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1MiB,1048576", "2kib,2048", "1kB,1000", "12,12"})
    void selectTakesNumbersWithTheirUnits(String size, String bytes) {
        Fields decision = Fields.parse(
                run("select --json --profile x86-64-server --level 2 --environment 2 --battery 15% --bytes " + size)
                        .out());

        assertThat(decision.text("bytes")).isEqualTo(bytes);
        assertThat(decision.text("objective")).isEqualTo("energy");
    }

    @Test
    void cipherAloneListsTheNames() {
        assertThat(run("cipher").out()).contains("Ciphers: AES, ", "3DES", "Modes: GCM, ");
    }

    @Test
    void tableShowsEveryProfile() {
        assertThat(run("table --csv").out())
                .startsWith("profile,environment,level,suite,")
                .hasLineCount(1 + ProfileFormat.builtInIds().size() * 3 * 4);
        assertThat(run("table --policy standards").out())
                .containsPattern("redmi-note-3 +PRIVATE +AES-128-GCM +AES-128-GCM +AES-192-GCM +AES-256-GCM")
                .doesNotContain("SPECK");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3des | 3DES is not offered. Its block has 64 bits | 2.66 ms/KB
            present | PRESENT is not offered | 64.00 ms
            clefia | CLEFIA is not offered | faster than CLEFIA
            simon | Simon64 is not offered | FELICS
            aes-128-cbc | CBC is not offered. It does not authenticate | 5.958 MB/s
            ecb | ECB is not offered | 33.28 us/B
            speck128-256-gcm | Speck128: Offered | 86.74 us/B
            aes-128-ccm-8 | CCM: Offered | 24462 cycles
            chacha20-poly1305 | ChaCha20-Poly1305: Offered | 122.86 MB/s
            """)
    void cipherGivesAVerdictAndTheFigures(String name, String verdict, String figure) {
        assertThat(run("cipher " + name).out()).contains(verdict, figure);
    }

    @Test
    void benchWritesEvidenceThatSelectTakes() throws Exception {
        Path csv = folder.resolve("times.csv");
        Path svg = folder.resolve("times.svg");

        CommandRun bench = run("bench --suite lea-256-gcm --bytes 16 --bytes 64B --json --csv", csv, "--svg", svg);
        CommandRun select = run("select --profile this --level admin --environment public --bytes 64 --evidence", csv);

        assertThat(bench.out().lines().map(Fields::parse))
                .hasSize(2)
                .allSatisfy(line -> assertThat(line.names()).contains("suite", "bytes", "sealNanos", "openNanos"));
        assertThat(bench.err()).contains("100%").doesNotContain("the CSV has only");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(svg.toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("LEA-256-GCM", "64 bytes");
        assertThat(select.out())
                .startsWith(run("select --profile this --level admin --environment public --bytes 64")
                        .out()
                        .lines()
                        .findFirst()
                        .orElseThrow())
                .contains("The calibration does not compare");
    }
}
