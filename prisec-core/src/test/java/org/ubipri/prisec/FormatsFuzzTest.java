package org.ubipri.prisec;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.client.CredentialSecrets;
import org.ubipri.prisec.client.Credentials;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.DeviceProfile;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selection;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.text.Csv;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;

/** Any text is either read, and then comes back the same once written, or refused in one printable line. */
class FormatsFuzzTest {
    private static final String KEY = "5ec2e7".repeat(5) + "00";

    static Stream<byte[]> json() {
        return Stream.of(
                "\uFEFF{\"a\": [1, -2.50e3, true, null, \"\\u00fc\\n\"], \"b\": {\"c\": {}}}".getBytes(UTF_8),
                "[[[\"küche\"]], 1E+400]".getBytes(UTF_16),
                "{\"a\": 1, \"a\": 2} // twice".getBytes(UTF_8));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void json(byte[] file) {
        read(() -> Json.parse(Text.decode(file)))
                .ifPresent(tree -> assertThat(Json.parse(Json.write(tree))).isEqualTo(tree));
    }

    static Stream<String> csv() {
        return Stream.of(
                "id,note,size\na,\"b,\"\"c\"\"\nd\",1.5\n",
                "A title\r\n\r\nsep=;\r\n;Note;ID;# other;size\r\n;=1;2;3;4,5\r\n;;\r\n",
                "id\tnote\ra\tb");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void csv(String text) {
        read(() -> cellsOf(text)).ifPresent(rows -> {
            StringBuilder written = new StringBuilder("id,note,size\n");
            rows.forEach(cells -> written.append(Csv.line(cells)));
            assertThat(cellsOf(written.toString())).isEqualTo(rows);
        });
    }

    static Stream<String> credentials() {
        return Stream.of("""
                {"version": 1, "device": "lock", "number": 7, "suite": "AES-128-GCM",
                 "upKey": "KEY", "downKey": "KEY", "mqttPassword": "p", "later": []}
                """.replace("KEY", KEY), "{\"status\": 404, \"detail\": \"no\"}");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void credentials(String text) {
        read(() -> CredentialSecrets.of(Credentials.parse(text))).ifPresent(secrets -> {
            assertThat(CredentialSecrets.of(Credentials.parse(Json.write(secrets.exposeAsDocument()))))
                    .isEqualTo(secrets);
            assertThat(secrets.linkCipher().sealRequest(new RequestHeader(secrets.number(), 0, 0), new byte[1]))
                    .isNotEmpty();
        });
    }

    static Stream<String> profile() {
        return Stream.of(
                "\"esp32\"",
                "{\"base\": \"redmi-note-3\", \"onBattery\": false, \"batteryMah\": 1, \"suites\": [\"acorn-128\"]}",
                """
                {"name": "n", "architecture": "avr", "aesInstructions": "no", "platform": "arduino-uno", "clockMhz": 16,
                 "ramBytes": 2048, "flashBytes": 32256, "batteryMah": 200, "batteryMillivolts": 3000,
                 "activeMilliwatts": 20, "sleepMicrowatts": 5, "radio": "wifi", "maxFrameBytes": 51}
                """);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void profile(String text) {
        read(() -> DeviceProfile.parse(text)).ifPresent(profile -> {
            assertThat(DeviceProfile.parse(profile.toJson())).isEqualTo(profile);
            assertThat(DeviceProfile.parse(Json.write(ProfileFormat.write(profile))))
                    .isEqualTo(profile);
            select(Policy.defaults(), request(profile));
        });
    }

    static Stream<String> policy() {
        return Stream.of(Policy.preset("standards").toJson(), """
                {"minimum": {"private": {"basic": {"keyBits": 192, "tagBits": 128}}, "3": {"5": {}}},
                 "deny": ["ACORN-128"], "pins": {"esp32": "AES-256-GCM"}}
                """);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void policy(String text) {
        read(() -> Policy.parse(text)).ifPresent(policy -> {
            assertThat(Policy.parse(policy.toJson())).isEqualTo(policy);
            select(policy, request(DeviceProfile.builtIn("esp32")));
        });
    }

    static Stream<String> evidence() {
        return Stream.of(
                "suite,bytes,sealNanos,openNanos\nAES-128-GCM,16,102.9,109\nAES-128-GCM,0,9e3,.5\nACORN-128,1024,1,1\n",
                "Times\nSuite;bytes;sealNanos;openNanos;setupNanos;implementation\nascon-aead128;16;1,5;2;3;\"=a;b\"\n");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void evidence(String text) {
        read(() -> Calibration.parse(text)).ifPresent(times -> {
            assertThat(Calibration.parse(times.toCsv())).isEqualTo(times);
            assertThat(times.toSvg()).contains("</svg>");
            select(Policy.defaults(), request(DeviceProfile.builtIn("esp32")).withCalibration(times));
        });
    }

    private static <T> Optional<T> read(Supplier<T> reader) {
        try {
            return Optional.ofNullable(reader.get());
        } catch (InvalidInputException refusal) {
            assertThat(refusal.getMessage()).isEqualTo(Text.printable(refusal.getMessage()));
            return Optional.empty();
        }
    }

    /** Each cell starts with a letter, so that none is written as a formula or as an empty row. */
    private static List<List<String>> cellsOf(String text) {
        List<List<String>> rows = new ArrayList<>();
        Csv.readStrictly(
                text,
                List.of("id", "note"),
                List.of("size"),
                row -> rows.add(Stream.of("id", "note", "size")
                        .map(row::text)
                        .map(cell -> cell.startsWith("x") ? cell : "x" + cell)
                        .toList()));
        return rows;
    }

    private static SelectionRequest request(DeviceProfile profile) {
        return SelectionRequest.of(profile, AccessLevel.BASIC, EnvironmentType.PRIVATE)
                .withInterval(Duration.ofMinutes(1));
    }

    /** What was read must also be usable. */
    private static void select(Policy policy, SelectionRequest request) {
        try {
            Selection choice = Selector.of(policy).select(request);
            assertThat(policy.allows(choice.suite())).isTrue();
            assertThat(Fields.parse(choice.toJson()).text("suite"))
                    .isEqualTo(choice.suite().toString());
        } catch (PrisecException refusal) {
            assertThat(refusal.reason()).isEqualTo(Reason.NO_SUITE);
        }
    }
}
