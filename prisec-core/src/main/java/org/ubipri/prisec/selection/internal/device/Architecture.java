package org.ubipri.prisec.selection.internal.device;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.spi.text.Names;

/** A family of processors. */
public enum Architecture {
    X86_64("x86-64", "x86_64", "amd64", "x64", "x86", "i386", "i686"),
    ARMV8("armv8", "aarch64", "arm64", "arm64-v8a", "armv8-a", "armv8l", "armv9", "armv9-a"),
    ARMV7("armv7", "arm", "arm32", "armv7-a", "armv7l", "armhf", "armeabi-v7a", "armeabi", "armv6", "armv6l"),
    CORTEX_M(
            "cortex-m",
            "cortex-m0",
            "cortex-m0+",
            "cortex-m3",
            "cortex-m4",
            "cortex-m4f",
            "cortex-m7",
            "cortex-m33",
            "armv6-m",
            "armv7-m",
            "armv7e-m",
            "armv8-m"),
    XTENSA("xtensa", "xtensa-lx106", "xtensa-lx6", "xtensa-lx7", "esp32", "esp8266"),
    AVR("avr", "avr8", "atmega", "atmega328p", "atmega2560"),
    RV32("rv32", "rv32imc", "rv32imac", "riscv32"),
    OTHER("other", "riscv", "riscv64", "mips", "ppc64le", "s390x");

    private final List<String> spellings;

    Architecture(String... spellings) {
        this.spellings = List.of(spellings);
    }

    public static Architecture parse(String name) {
        return Names.find("architecture", name, List.of(values()), aliases());
    }

    private static Map<String, Architecture> aliases() {
        Map<String, Architecture> aliases = new LinkedHashMap<>();
        for (Architecture architecture : values()) {
            architecture.spellings.forEach(spelling -> aliases.put(spelling, architecture));
        }
        return aliases;
    }

    public boolean isMicrocontroller() {
        return this == CORTEX_M || this == XTENSA || this == AVR || this == RV32;
    }

    public static Optional<Architecture> find(String name) {
        return Optional.ofNullable(aliases().get(name));
    }

    @Override
    public String toString() {
        return spellings.get(0);
    }
}
