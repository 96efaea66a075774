package org.ubipri.prisec.selection.internal.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import org.ubipri.prisec.spi.text.Text;

/**
 * What detection asks of the computer that it runs on; whatever cannot be had is empty. Management beans are reached by
 * reflection, because Android has none. Tests override the methods with recorded answers.
 */
class Machine {
    String property(String name) {
        return System.getProperty(name, "");
    }

    String file(String path) {
        try (InputStream in = new FileInputStream(path)) {
            return new String(Text.readAll(in), UTF_8);
        } catch (IOException | SecurityException e) {
            return "";
        }
    }

    List<String> directory(String path) {
        String[] names = new File(path).list();
        return names == null ? List.of() : List.copyOf(new TreeSet<>(Arrays.asList(names)));
    }

    /** Runs a program directly, with no shell. */
    String output(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try (InputStream in = process.getInputStream()) {
                return new String(Text.readAll(in), UTF_8);
            } finally {
                process.destroy();
            }
        } catch (IOException | SecurityException e) {
            return "";
        }
    }

    /** Whether the JVM found AES instructions, if it says. */
    Optional<Boolean> usesAes() {
        try {
            Class<?> diagnostics = Class.forName("com.sun.management.HotSpotDiagnosticMXBean");
            Object option = diagnostics.getMethod("getVMOption", String.class).invoke(bean(diagnostics), "UseAES");
            return Optional.of(
                    "true".equals(option.getClass().getMethod("getValue").invoke(option)));
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }

    Optional<Long> memoryBytes() {
        try {
            Class<?> system = Class.forName("com.sun.management.OperatingSystemMXBean");
            return Optional.of((Long) system.getMethod("getTotalMemorySize").invoke(bean(system)));
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }

    private static Object bean(Class<?> type) throws ReflectiveOperationException {
        return Class.forName("java.lang.management.ManagementFactory")
                .getMethod("getPlatformMXBean", Class.class)
                .invoke(null, type);
    }
}
