package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.selection.Requests.MIB;
import static org.ubipri.prisec.selection.Requests.document;
import static org.ubipri.prisec.selection.Requests.guest;
import static org.ubipri.prisec.selection.Requests.inPrivate;
import static org.ubipri.prisec.selection.Requests.profile;
import static org.ubipri.prisec.selection.Requests.reason;
import static org.ubipri.prisec.selection.Requests.select;

import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.spi.LinkSuite;
import org.ubipri.prisec.selection.spi.PolicyTable;
import org.ubipri.prisec.selection.spi.SelectionFormat;
import org.ubipri.prisec.selection.spi.evidence.DataFiles;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

class SelectorTest {
    private static void assertRefused(SelectionRequest request, Reason reason, String... words) {
        assertThatThrownBy(() -> select(request))
                .isInstanceOfSatisfying(
                        PrisecException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(reason))
                .hasMessageContainingAll(words);
    }

    @Test
    void theCommittedPolicyTableIsWhatTheCodeGives() {
        assertThat(DataFiles.text("policy-table.csv"))
                .as("write it again with: ./prisec table --csv > device-profiles/policy-table.csv")
                .isEqualTo(PolicyTable.of(Selector.standard()).toCsv());
    }

    @Test
    void theTableKeepsARowThatIsRefused() {
        PolicyTable table = PolicyTable.of(Selector.of(
                Policy.parse("{\"preset\": \"standards\", \"deny\": [\"AES-256-GCM\", \"CHACHA20-POLY1305\"]}")));

        assertThat(table.toCsv()).contains("\nesp32,PRIVATE,ADMIN,,,,,,\n", "\nesp32,PRIVATE,ADVANCED,AES-192-GCM,");
    }

    @ParameterizedTest
    @CsvSource({
        "amd64,true,AES_128_GCM",
        "aarch64,true,AES_128_GCM",
        "arm64,false,CHACHA20_POLY1305",
        "armv7l,false,CHACHA20_POLY1305",
        "ARMv7,true,AES_128_GCM",
        "Cortex-M3,false,ASCON_AEAD128",
        "xtensa,true,CHACHA20_POLY1305",
        "avr,false,SPECK128_128_CCM_8",
        "riscv64,false,CHACHA20_POLY1305"
    })
    void anArchitectureAloneGetsAnAnswerThatDoesNotClaimToBeMeasured(String architecture, boolean aes, Suite suite) {
        SelectionRequest request = guest("{'architecture': '" + architecture + "', 'aesInstructions': " + aes + "}");

        assertThat(select(request).suite()).isEqualTo(suite);
        assertThat(document(request).text("grade")).isIn("estimated", "ordering only");
        assertThat(select(request).toJson()).contains("is assumed to behave like");
    }

    @Test
    void oneLineChoosesForThisMachine() {
        Selection choice =
                Selector.standard().select(DeviceProfile.detect(), AccessLevel.ADVANCED, EnvironmentType.PUBLIC);

        assertThat(choice.suite().strength()).isEqualTo(new Strength(256, 128));
    }

    @Test
    void blockedGetsNothing() {
        assertRefused(inPrivate("esp32", AccessLevel.BLOCKED), Reason.BLOCKED, "BLOCKED");
    }

    @Test
    void aDeviceTooWeakForItsLevelIsToldWhatWouldHelp() {
        assertRefused(
                inPrivate("{'base': 'arduino-uno', 'suites': ['ascon-aead128']}", AccessLevel.ADMIN),
                Reason.NO_SUITE,
                "256-bit key",
                "give it one of AES-256-GCM");
    }

    @Test
    void aChannelWithNoSuiteInCommonIsRefused() {
        assertRefused(guest("esp32").among(Set.of()), Reason.NO_SUITE, "the channel and its readers");
    }

    @Test
    void aReadingFitsALoRaFrameOrIsRefusedWithTheSizeNeeded() {
        String node = "{'base': 'arduino-uno', 'radio': 'LoRaWAN', 'maxFrameBytes': %d}";

        assertThat(select(inPrivate(node.formatted(51), AccessLevel.ADMIN).withBytes(12))
                        .suite()
                        .tagBits())
                .isEqualTo(128);
        assertThat(select(guest(node.formatted(30)).withBytes(12)).suite().tagBits())
                .isEqualTo(64);
        assertRefused(guest(node.formatted(11)).withBytes(12), Reason.NO_SUITE, "a frame of 30 bytes", "is 11");
        assertRefused(
                inPrivate(node.formatted(30), AccessLevel.ADMIN).withBytes(12), Reason.NO_SUITE, "a frame of 38 bytes");
    }

    @Test
    void anUnknownSizeIsOneThatFitsTheFrame() {
        assertThat(document(guest("{'base': 'redmi-note-3', 'maxFrameBytes': 51}"))
                        .text("envelopeBytes"))
                .isEqualTo("51");
    }

    @Test
    void ccmStopsAt65535Bytes() {
        SelectionRequest request = guest("x86-64-server").among(Set.of(Suite.AES_128_CCM_8));

        assertThat(select(request.withBytes(65_535)).suite()).isEqualTo(Suite.AES_128_CCM_8);
        assertRefused(request.withBytes(65_536), Reason.NO_SUITE, "at most 65535 bytes");
    }

    @Test
    void aSuiteMustFitTheDevicesMemory() {
        assertRefused(guest("arduino-uno").withBytes(MIB), Reason.NO_SUITE, "bytes of RAM", "has 2048");
        assertRefused(
                guest("{'base': 'arduino-uno', 'flashBytes': 2048}"),
                Reason.NO_SUITE,
                "ACORN-128",
                "bytes of flash, and the device has 2048");
        assertThat(select(guest("{'base': 'arduino-uno', 'ramBytes': 128}")).suite())
                .isEqualTo(Suite.ASCON_AEAD128);
    }

    @Test
    void aRadioMakesTheShorterTagWorthASlowerCipher() {
        SelectionRequest wired = guest("{'base': 'esp32', 'radio': 'none', 'batteryMah': 1000}");
        SelectionRequest onLoRa = guest("{'base': 'esp32', 'radio': 'lora', 'batteryMah': 1000}");

        assertThat(select(wired).suite()).isEqualTo(Suite.CHACHA20_POLY1305);
        assertThat(select(wired).toJson()).doesNotContain(" mW");
        assertThat(select(onLoRa).suite()).isEqualTo(Suite.SPECK128_128_CCM_8);
        assertThat(select(onLoRa).toJson()).contains("at an assumed 100 mW");
    }

    @Test
    void aLowBatteryForcesEnergy() {
        SelectionRequest request =
                inPrivate("armv8-no-aes", AccessLevel.ADMIN).withBytes(10 * MIB).withObjective(Objective.LATENCY);

        assertThat(select(request.withBattery(21)).suite()).isEqualTo(Suite.CHACHA20_POLY1305);
        assertThat(select(request.withBattery(20)).suite()).isEqualTo(Suite.SPECK128_256_GCM);
    }

    @Test
    void anOrderingIsCitedAgainstARivalThatIsInTheRunning() {
        SelectionRequest request =
                inPrivate("armv8-no-aes", AccessLevel.ADMIN).withBytes(10 * MIB).withObjective(Objective.LATENCY);

        assertThat(select(request).toJson())
                .contains("no slower than SPECK128-256-GCM")
                .doesNotContain("than SPECK128-192-GCM");
    }

    @Test
    void evidenceBorrowedFromAnotherPlatformIsOwnedUpTo() {
        assertThat(select(guest("wemos-d1")).toJson())
                .contains("Evidence from the ESP32 fills gaps in that from the ESP8266.");
        assertThat(select(guest("arduino-uno")).toJson()).doesNotContain("fills gaps");
    }

    @Test
    void memoryGoesByStateWhereThereAreFiguresAndSaysSoWhereThereAreNone() {
        Selection board = select(guest("arduino-uno").withObjective(Objective.MEMORY));

        assertThat(board.suite()).isEqualTo(Suite.ASCON_AEAD128);
        assertThat(reason(board, Suite.CHACHA20_POLY1305)).matches("needs \\d+ bytes more than the \\d+ bytes of.*");
        assertThat(reason(board, Suite.AES_128_GCM)).contains("prisec-avr");
        assertThat(select(guest("redmi-note-3").withObjective(Objective.MEMORY)).toJson())
                .contains("ranked by time");
    }

    @Test
    void suitesWithNoEvidenceComeLastAndTieOnKeyThenId() {
        SelectionRequest request = guest("arduino-uno");

        assertThat(select(request.among(Set.of(Suite.RC6_128_GCM, Suite.AES_256_GCM)))
                        .suite())
                .isEqualTo(Suite.AES_256_GCM);
        assertThat(select(request.among(Set.of(Suite.RC6_192_GCM, Suite.LEA_128_GCM, Suite.TWOFISH_128_GCM)))
                        .suite())
                .isEqualTo(Suite.TWOFISH_128_GCM);
    }

    @Test
    void aPhoneWithAesInstructionsButNoAes192GetsAes256() {
        Selection selection = Selector.of(Policy.parse("{\"deny\": [\"AES-192-GCM\"]}"))
                .select(inPrivate("redmi-note-3", AccessLevel.ADVANCED));

        assertThat(selection.suite()).isEqualTo(Suite.AES_256_GCM);
        assertThat(reason(selection, Suite.SPECK128_192_GCM)).endsWith("it loses to more of the other suites");
    }

    @Test
    void aPinHoldsOnlyWhereItIsStrongEnough() {
        Selector selector = Selector.of(Policy.parse("{\"pins\": {\"esp32\": \"AES-128-GCM\"}}"));
        Selection tooWeak = selector.select(inPrivate("esp32", AccessLevel.ADMIN));

        assertThat(selector.select(guest("{'base': 'esp32', 'radio': 'ble'}")).suite())
                .isEqualTo(Suite.AES_128_GCM);
        assertThat(selector.select(guest("wemos-d1")).suite()).isEqualTo(Suite.CHACHA20_POLY1305);
        assertThat(tooWeak.suite()).isEqualTo(Suite.CHACHA20_POLY1305);
        assertThat(tooWeak.why()).contains("the pin on AES-128-GCM is set aside");
    }

    @Test
    void aLinkGetsTheLongestKeyThenTheLongestTagThenTheCheapest() {
        Policy policy = Policy.defaults();
        DeviceProfile uno = profile("arduino-uno");

        assertThat(LinkSuite.choose(policy, uno)).isEqualTo(Suite.SPECK128_256_GCM);
        assertThat(LinkSuite.choose(policy, profile("redmi-note-3"))).isEqualTo(Suite.AES_256_GCM);
        assertThat(LinkSuite.choose(policy, uno.withSuites(Set.of(Suite.AES_192_CCM_8, Suite.ASCON_AEAD128))))
                .isEqualTo(Suite.AES_192_CCM_8);
        assertThatThrownBy(() -> LinkSuite.choose(Policy.preset("standards"), uno.withSuites(Set.of(Suite.ACORN_128))))
                .hasMessageContaining("no suite that the policy allows");
    }

    @ParameterizedTest
    @CsvSource({
        "galaxy-core-prime, CHACHA20-POLY1305, CHACHA20-POLY1305",
        "redmi-note-3, AES-256-GCM, AES-256-GCM",
        "armv8-no-aes, CHACHA20-POLY1305, CHACHA20-POLY1305",
        "raspberry-pi-4, CHACHA20-POLY1305, CHACHA20-POLY1305",
        "x86-64-server, AES-256-GCM, AES-256-GCM",
        "wemos-d1, CHACHA20-POLY1305, CHACHA20-POLY1305",
        "esp32, CHACHA20-POLY1305, CHACHA20-POLY1305",
        "arduino-uno, SPECK128-256-GCM, AES-256-GCM"
    })
    void onlyAMicrocontrollersLinkGetsASuiteThatSomeClientsLack(String id, String byDefault, String byStandards) {
        assertThat(LinkSuite.choose(Policy.defaults(), profile(id))).hasToString(byDefault);
        assertThat(LinkSuite.choose(Policy.preset("standards"), profile(id))).hasToString(byStandards);
    }

    @Test
    void aCommonSuiteNeverMakesALinkWeaker() {
        DeviceProfile device = profile("armv8-no-aes").withSuites(Set.of(Suite.AES_128_GCM, Suite.LEA_256_GCM));

        assertThat(LinkSuite.choose(Policy.defaults(), device)).isEqualTo(Suite.LEA_256_GCM);
    }

    @Test
    void batteryLifeIsAnEstimateWithItsAssumptions() {
        String node =
                "{'base': 'arduino-uno', 'radio': 'lora', 'batteryMah': 225, 'batteryMillivolts': 3000, 'sleepMicrowatts': 20}";
        Fields life = document(guest(node).withBytes(12).withInterval(Duration.ofMinutes(1)))
                .object("batteryLife", fields -> fields);

        // 2,430 J against (14.89 mJ to send with a proof + 8.22 mJ to renew + 0.15 mJ to seal) a minute + 20 µW.
        assertThat(life.text("estimatedDays")).isEqualTo("69");
        assertThat(life.list("assumptions", text -> text)).anyMatch(text -> text.endsWith("the estimate is 104 days."));
        assertThat(life.list("assumptions", text -> text)).anyMatch(text -> text.contains("assumed to draw 30 mW"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            esp32 | no batteryMah
            redmi-note-3 | Set radio and sleepMicrowatts
            {'base': 'galaxy-core-prime', 'sleepMicrowatts': 9000} | the evidence has no cost
            """)
    void batteryLifeIsNotMadeUp(String profile, String lack) {
        assertThat(select(guest(profile).withInterval(Duration.ofMinutes(1))).toJson())
                .contains(lack)
                .doesNotContain("estimatedDays");
    }

    @Test
    void readsARequestFromADocument() {
        Fields body = Fields.parse("""
                {"level": "Administrative", "environment": 2, "bytes": 12, "objective": "Memory",
                 "battery": 5, "intervalSeconds": 60}""");

        assertThat(SelectionFormat.readRequest(DeviceProfile.builtIn("esp32"), body))
                .isEqualTo(inPrivate("esp32", AccessLevel.ADMIN)
                        .withBytes(12)
                        .withObjective(Objective.MEMORY)
                        .withBattery(5)
                        .withInterval(Duration.ofMinutes(1)));
    }

    @Test
    void aCandidateSaysWhetherItWasPossible() {
        SelectionRequest request = inPrivate("esp32", AccessLevel.ADMIN)
                .among(Set.of(Suite.AES_128_GCM, Suite.AES_256_GCM, Suite.CHACHA20_POLY1305));

        assertThat(select(request).candidates())
                .filteredOn(Selection.Candidate::possible)
                .extracting(Selection.Candidate::suite)
                .containsExactly(Suite.CHACHA20_POLY1305, Suite.AES_256_GCM);
    }
}
