package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.selection.Requests.guest;
import static org.ubipri.prisec.selection.Requests.inPrivate;
import static org.ubipri.prisec.selection.Requests.profile;
import static org.ubipri.prisec.selection.Requests.reason;
import static org.ubipri.prisec.selection.Requests.select;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.internal.cost.Timing;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.spi.MessageCost;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.evidence.DataFiles;
import org.ubipri.prisec.spi.protocol.Implementation;
import org.ubipri.prisec.suite.Strength;
import org.ubipri.prisec.suite.Suite;

/** A device that names its implementation goes by the figures of that code. */
class ImplementationsTest {
    @ParameterizedTest
    @CsvSource({
        "java-fast,true,x86-64-server",
        "java-fast,false,x86-64-no-aes",
        "java,true,java",
        "java,false,x86-64-no-aes",
        "android,true,android",
        "android,false,android-no-aes",
        "python,true,python",
        "python,false,python-no-aes",
        "c,true,c"
    })
    void itGetsWhatItsCalibrationFoundQuickest(String implementation, boolean aes, String file) {
        String device =
                "{'architecture': 'armv8', 'aesInstructions': " + aes + ", 'implementation': '" + implementation + "'}";
        List<Calibration.Measurement> times = Calibration.parse(
                        DataFiles.text("evidence/calibrations/" + file + ".csv"))
                .measurements();

        for (int bytes : new int[] {16, 1024}) {
            for (AccessLevel level : List.of(AccessLevel.GUEST, AccessLevel.ADVANCED, AccessLevel.ADMIN)) {
                Strength minimum = Policy.defaults().minimum(level, EnvironmentType.PRIVATE);
                Map<Suite, Double> costs = times.stream()
                        .filter(time ->
                                time.bytes() == bytes && time.suite().strength().meets(minimum))
                        .collect(Collectors.toMap(
                                Calibration.Measurement::suite, time -> time.sealNanos() + time.openNanos()));
                assertThat(costs.get(select(inPrivate(device, level).withBytes(bytes))
                                .suite()))
                        .isLessThan(1.1 * Collections.min(costs.values()));
            }
        }
    }

    @Test
    void noiseInTheTimesNeverMakesALongerKeyWin() {
        List<Timing> timed = Timing.readCsv("""
                suite,bytes,sealNanos,openNanos
                SPECK128-128-GCM,16,105,50
                SPECK128-256-GCM,16,100,80
                SPECK128-128-GCM,64,2,2
                SPECK128-256-GCM,64,1,1
                SPECK128-256-CCM-8,16,1,1
                """);

        assertThat(Timing.withoutNoise(timed))
                .contains(new Timing(Suite.SPECK128_128_GCM, 16, 100, 50, 0, ""))
                .containsAll(timed.subList(1, 5));
    }

    @Test
    void aSuiteThatTheLibraryLacksRanksLast() {
        Selection selection = select(guest("{'base': 'x86-64-server', 'implementation': 'python'}")
                .among(EnumSet.of(Suite.LEA_128_GCM, Suite.SPECK128_256_CCM_8)));

        assertThat(selection.suite()).isEqualTo(Suite.SPECK128_256_CCM_8);
        assertThat(selection.why()).contains("on x86-64-server running python,");
        assertThat(reason(selection, Suite.LEA_128_GCM)).endsWith("it is not in the device's library");
    }

    @Test
    void anImplementationThatWasNotMeasuredOnSuchHardwareCountsByItsProfile() {
        String assumption =
                ",\"The implementation java was not measured on a device like this, so it does not count.\"";
        String json = select(guest("{'base': 'arduino-uno', 'implementation': 'java'}"))
                .toJson();

        assertThat(json).contains(assumption);
        assertThat(json.replace(assumption, ""))
                .isEqualTo(select(guest("arduino-uno")).toJson());
    }

    @Test
    void anAesEngineThatWasNotMeasuredOnSuchHardwareChangesNothing() {
        Selection server = select(guest("{'base': 'x86-64-server', 'aesEngine': true}"));

        assertThat(server.suite()).isEqualTo(select(guest("x86-64-server")).suite());
        assertThat(server.toJson()).contains("An AES engine was not measured on a device like this");
    }

    @Test
    void withAnEngineNoReasonQuotesAesInSoftware() {
        Selection engine = select(guest("{'architecture': 'cortex-m0', 'aesInstructions': false, 'aesEngine': true}"));

        assertThat(reason(engine, Suite.AES_192_CCM_8)).contains("the evidence does not separate it");
    }

    @ParameterizedTest
    @CsvSource({"cortex-m0,Cortex-M0", "cortex-m4,Cortex-M4", "cortex-m,Cortex-M4", "riscv32,RV32IMC", "xtensa,RV32IMC"
    })
    void anAesEnginePutsAesAheadOfSpeck(String architecture, String simulated) {
        String chip = "{'architecture': '" + architecture + "', 'aesInstructions': false, ";

        EnumSet<Suite> rivals = EnumSet.of(Suite.AES_128_CCM_8, Suite.SPECK128_128_CCM_8);

        Selection software = select(guest(chip + "'implementation': 'c'}").among(rivals));
        Selection engine = select(guest(chip + "'aesEngine': true}").among(rivals));

        assertThat(software.suite()).isEqualTo(Suite.SPECK128_128_CCM_8);
        assertThat(engine.suite()).isEqualTo(Suite.AES_128_CCM_8);
        assertThat(engine.toJson()).contains(" on the " + simulated, "prisec-qemu");
    }

    @Test
    void aProfileKeepsBothFieldsAndDetectionNamesThisProcess() {
        DeviceProfile chip = profile("{'base': 'esp32', 'aesEngine': true, 'implementation': 'C'}");

        assertThat(ProfileFormat.read(ProfileFormat.write(chip)))
                .isEqualTo(chip)
                .isNotEqualTo(profile("esp32"));
        assertThat(DeviceProfile.detect().toJson()).contains("\"" + Implementation.ofThisProcess() + "\"");
        assertThatThrownBy(() -> profile("{'base': 'esp32', 'implementation': 'pyton'}"))
                .hasMessage("implementation: unknown implementation 'pyton'; did you mean python?");
    }

    @ParameterizedTest
    @EnumSource(Architecture.class)
    void everyDeviceHasACostForEverySuiteAndTheLeastIsForItsOwnChoice(Architecture architecture) {
        for (Implementation implementation : Implementation.values()) {
            for (boolean aes : new boolean[] {true, false}) {
                DeviceProfile device = ProfileFormat.running(
                        profile("{'architecture': '" + architecture + "', 'aesInstructions': " + aes + "}"),
                        implementation);
                SelectionRequest request = guest(device.toJson());

                Map<Suite, MessageCost> costs = MessageCost.bySuite(request, false, 0);

                double least = costs.get(select(request).suite()).nanos();
                assertThat(least).isPositive();
                assertThat(costs).hasSize(Suite.values().length);
                assertThat(costs.values()).as(device.toJson()).allMatch(cost -> cost.nanos() >= least);
            }
        }
    }
}
