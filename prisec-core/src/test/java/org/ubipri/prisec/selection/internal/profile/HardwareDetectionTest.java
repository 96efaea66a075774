package org.ubipri.prisec.selection.internal.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.internal.device.Power;
import org.ubipri.prisec.spi.text.Text;

class HardwareDetectionTest {
    private static final String SUPPLIES = "/sys/class/power_supply/";

    /** Properties, files and programs' output, each under its name. */
    private static final class Recorded extends Machine {
        private final Map<String, String> facts;

        Recorded(Map<String, String> facts) {
            this.facts = facts;
        }

        @Override
        public String property(String name) {
            return facts.getOrDefault(name, "");
        }

        @Override
        public String file(String path) {
            return property(path);
        }

        @Override
        public List<String> directory(String path) {
            return facts.keySet().stream()
                    .filter(name -> name.startsWith(path))
                    .map(name -> name.substring(path.length()).split("/")[0])
                    .toList();
        }

        @Override
        public String output(String... command) {
            return property(command[0].replaceAll(".*[/\\\\]", ""));
        }

        @Override
        public Optional<Boolean> usesAes() {
            return Optional.ofNullable(facts.get("UseAES")).map(Boolean::valueOf);
        }

        @Override
        public Optional<Long> memoryBytes() {
            return Optional.ofNullable(facts.get("memory")).map(Long::valueOf);
        }
    }

    private static Hardware detect(Map<String, String> facts) {
        return HardwareDetection.detect(new Recorded(facts));
    }

    @ParameterizedTest
    @CsvSource({
        "x86-64,amd64,X86_64,true,''",
        "x86-64-aes-hidden,amd64,X86_64,false,''",
        "pi-4,aarch64,ARMV8,false,raspberry-pi-4",
        "pi-4-32-bit,arm,ARMV7,false,raspberry-pi-4",
        "pi-5,aarch64,ARMV8,true,raspberry-pi-5",
        "android-armv7,armv7l,ARMV7,false,''",
        "android-armv8,aarch64,ARMV8,true,''",
        "android-armv8,armv7l,ARMV8,true,''"
    })
    void readsCpuinfo(String shape, String osArch, Architecture architecture, boolean aes, String platform) {
        Hardware device = detect(Map.of(
                "os.arch",
                osArch,
                "/proc/cpuinfo",
                Text.resource(HardwareDetectionTest.class, "/cpuinfo/" + shape + ".txt"),
                "/proc/meminfo",
                "MemTotal:        3884096 kB\nMemFree:  12 kB\n"));

        assertThat(device)
                .extracting(
                        Hardware::architecture,
                        Hardware::aesInstructions,
                        Hardware::platform,
                        Hardware::ramBytes,
                        Hardware::power)
                .containsExactly(architecture, aes, platform, 3884096L * 1024, Power.UNSTATED);
    }

    @Test
    void findsALaptopsBatteryButNotAMouses() {
        assertThat(detect(Map.of(
                                SUPPLIES + "BAT0/type",
                                "Battery\n",
                                SUPPLIES + "BAT0/uevent",
                                "POWER_SUPPLY_VOLTAGE_MIN_DESIGN=11400000\nPOWER_SUPPLY_ENERGY_FULL_DESIGN=57000000\n"))
                        .power())
                .isEqualTo(new Power(true, 5000, 11_400, 0, 0));
        assertThat(detect(Map.of(
                                SUPPLIES + "hid/type",
                                "Battery\n",
                                SUPPLIES + "hid/uevent",
                                "POWER_SUPPLY_SCOPE=Device\n"))
                        .power())
                .isEqualTo(Power.UNSTATED);
    }

    @Test
    void androidIsOnABatteryThoughItHidesIt() {
        assertThat(detect(Map.of("java.vm.name", "Dalvik")).power().onBattery()).isTrue();
    }

    @Test
    void readsAMac() {
        Hardware device = detect(Map.of(
                "os.name",
                "Mac OS X",
                "os.arch",
                "aarch64",
                "UseAES",
                "true",
                "memory",
                "17179869184",
                "ioreg",
                "{\n  \"BatteryInstalled\" = Yes\n  \"DesignCapacity\" = 6075\n}\n"));

        assertThat(device)
                .extracting(Hardware::architecture, Hardware::aesInstructions, Hardware::ramBytes, Hardware::power)
                .containsExactly(Architecture.ARMV8, true, 1L << 34, new Power(true, 6075, 0, 0, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "'    Count    REG_DWORD    0x1',true",
        "'    Count    REG_DWORD    0x0',false",
        "ERROR: no such key,false"
    })
    void readsWindows(String registry, boolean onBattery) {
        Hardware device =
                detect(Map.of("os.name", "Windows 11", "os.arch", "amd64", "UseAES", "true", "reg.exe", registry));

        assertThat(device.aesInstructions()).isTrue();
        assertThat(device.power().onBattery()).isEqualTo(onBattery);
    }

    @Test
    void anUnknownMachineStillGetsAProfile() {
        assertThat(detect(Map.of("os.arch", "sparc")).architecture()).isEqualTo(Architecture.OTHER);
    }

    @Test
    void asksThisJvmAndThisMachine() {
        assertThat(new Machine().usesAes()).isPresent();
        assertThat(new Machine().memoryBytes().orElseThrow()).isPositive();
        assertThat(HardwareDetection.detect().ramBytes()).isPositive();
    }
}
