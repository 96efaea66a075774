package org.ubipri.prisec.selection.internal.profile;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ubipri.prisec.selection.internal.device.Architecture;
import org.ubipri.prisec.selection.internal.device.Hardware;
import org.ubipri.prisec.selection.spi.evidence.MeasuredPlatform;

/** Describes the computer that it runs on. */
public final class HardwareDetection {
    private static final String POWER_SUPPLIES = "/sys/class/power_supply/";

    private final Machine machine;
    private final Map<String, Object> profile = new LinkedHashMap<>();

    private HardwareDetection(Machine machine) {
        this.machine = machine;
    }

    public static Hardware detect() {
        return detect(new Machine());
    }

    static Hardware detect(Machine machine) {
        HardwareDetection detection = new HardwareDetection(machine);
        String system = machine.property("os.name");
        detection.findProcessor();
        detection.findMemory();
        if (system.startsWith("Mac")) {
            detection.findMacBattery();
        } else if (system.startsWith("Windows")) {
            detection.findWindowsBattery();
        } else {
            detection.findLinuxBattery();
        }
        return ProfileDocuments.read(detection.profile);
    }

    private void findProcessor() {
        String cpuinfo = machine.file("/proc/cpuinfo");
        Architecture architecture =
                Architecture.find(machine.property("os.arch")).orElse(Architecture.OTHER);
        // A 32-bit runtime on a 64-bit core calls itself arm.
        if (architecture == Architecture.ARMV7
                && find(cpuinfo, "^CPU architecture\\s*: *(8|9|AArch64)").isPresent()) {
            architecture = Architecture.ARMV8;
        }
        profile.put("architecture", architecture.toString());
        profile.put(
                "aesInstructions",
                find(cpuinfo, "^(?:Features|flags)\\s*:(.*)")
                        .map(flags -> Arrays.asList(flags.split("\\s+", -1)).contains("aes"))
                        .orElseGet(() -> machine.usesAes().orElse(false)));
        String model = find(cpuinfo, "^Model\\s*: *(.*)").orElse("");
        for (MeasuredPlatform platform : MeasuredPlatform.all()) {
            if (!platform.cpuinfoModel().isEmpty() && model.startsWith(platform.cpuinfoModel())) {
                profile.put("platform", platform.id());
            }
        }
    }

    private void findMemory() {
        Optional<Long> kibibytes = number(machine.file("/proc/meminfo"), "^MemTotal:\\s*(\\d{1,11}) kB");
        (kibibytes.isPresent() ? kibibytes.map(total -> total * 1024) : machine.memoryBytes())
                .filter(bytes -> bytes > 0)
                .ifPresent(bytes -> profile.put("ramBytes", bytes));
    }

    private void findLinuxBattery() {
        // Android keeps apps out of /sys, and nearly always runs on a battery.
        boolean found = machine.property("java.vm.name").equals("Dalvik");
        for (String name : machine.directory(POWER_SUPPLIES)) {
            String supply = machine.file(POWER_SUPPLIES + name + "/uevent");
            boolean isBattery =
                    machine.file(POWER_SUPPLIES + name + "/type").trim().equals("Battery");
            // A wireless mouse has a battery too.
            if (isBattery && !supply.contains("_SCOPE=Device") && !supply.contains("_PRESENT=0")) {
                found = true;
                Optional<Long> microvolts = number(supply, "_VOLTAGE_MIN_DESIGN=(\\d{1,12})$");
                Optional<Long> microwattHours = number(supply, "_ENERGY_FULL_DESIGN=(\\d{1,12})$");
                microvolts
                        .flatMap(volts -> microwattHours.map(energy -> energy * 1000 / volts))
                        .ifPresent(this::putCapacity);
                number(supply, "_CHARGE_FULL_DESIGN=(\\d{1,12})$")
                        .ifPresent(microampHours -> putCapacity(microampHours / 1000));
                microvolts
                        .filter(volts -> volts >= 1_000_000 && volts < 100_000_000)
                        .ifPresent(volts -> profile.put("batteryMillivolts", volts / 1000));
            }
        }
        profile.put("onBattery", found);
    }

    private void findMacBattery() {
        String battery = machine.output("/usr/sbin/ioreg", "-r", "-c", "AppleSmartBattery");
        if (battery.contains("\"BatteryInstalled\" = Yes")) {
            profile.put("onBattery", true);
            number(battery, "\"DesignCapacity\" = (\\d{1,12})$").ifPresent(this::putCapacity);
        }
    }

    /** Counts the devices that the battery driver has bound to. */
    private void findWindowsBattery() {
        String root = System.getenv("SystemRoot");
        String count = machine.output(
                (root == null ? "C:\\Windows" : root) + "\\System32\\reg.exe",
                "query",
                "HKLM\\SYSTEM\\CurrentControlSet\\Services\\CmBatt\\Enum",
                "/v",
                "Count");
        profile.put(
                "onBattery", find(count, "Count\\s+REG_DWORD\\s+0x([1-9a-f])").isPresent());
    }

    /** Drivers report odd values, and detection must not fail on them. */
    private void putCapacity(long milliampHours) {
        if (milliampHours > 0 && milliampHours < 1_000_000) {
            profile.put("batteryMah", milliampHours);
        }
    }

    private static Optional<Long> number(String text, String pattern) {
        return find(text, pattern).map(Long::valueOf).filter(number -> number > 0);
    }

    private static Optional<String> find(String text, String pattern) {
        Matcher matcher = Pattern.compile(pattern, Pattern.MULTILINE).matcher(text);
        return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
    }
}
