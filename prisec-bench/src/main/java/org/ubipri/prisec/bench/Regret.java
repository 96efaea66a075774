package org.ubipri.prisec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.SelectionRequest;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.ProfileFormat;
import org.ubipri.prisec.selection.spi.SelectionFormat;
import org.ubipri.prisec.selection.spi.evidence.CipherName;
import org.ubipri.prisec.selection.spi.evidence.DataFiles;
import org.ubipri.prisec.selection.spi.evidence.Evidence;
import org.ubipri.prisec.selection.spi.evidence.Figure;
import org.ubipri.prisec.selection.spi.evidence.Metric;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.suite.Suite;

/**
 * Regret is the chosen suite's cost over that of the best allowed one. This prints it for each platform that can be run or
 * simulated, both with the shipped evidence and with that platform's own measurements withheld. The argument is a folder
 * that {@code prisec-bench/calibrate} has filled anew.
 */
public final class Regret {
    private static final double TARGET = 1.05;
    private static final List<Integer> SIMULATED_SIZES = List.of(16, 64, 1024);
    private static final List<AccessLevel> LEVELS =
            List.of(AccessLevel.GUEST, AccessLevel.BASIC, AccessLevel.ADVANCED, AccessLevel.ADMIN);

    private static final List<Platform> PLATFORMS = List.of(
            timed("Java on the fast path", "java-fast", true, "x86-64-server.csv"),
            timed("Java off the fast path", "java", true, "java.csv"),
            timed("Java without AES instructions", "java", false, "x86-64-no-aes.csv"),
            timed("Android, modelled", "android", true, "android.csv"),
            timed("Android without AES instructions, modelled", "android", false, "android-no-aes.csv"),
            timed("Python", "python", true, "python.csv"),
            timed("Python without AES instructions", "python", false, "python-no-aes.csv"),
            timed("C on x86-64", "c", true, "c.csv"),
            simulated("C on an UNO", "avr", "arduino-uno"),
            simulated("C on a Cortex-M0", "cortex-m0", "cortex-m0"),
            simulated("C on a Cortex-M4", "cortex-m4", "cortex-m4"),
            simulated("C on RV32", "rv32", "rv32"));

    /** {@code measurements} is the name of a calibration, or the id of a simulated platform. */
    private record Platform(String name, Map<String, Object> profile, String measurements) {
        boolean isSimulated() {
            return !measurements.endsWith(".csv");
        }
    }

    private record Case(AccessLevel level, int bytes, String chosen, double regret) {}

    /** Takes a request in JSON and gives a suite's name, so that it can be called across class loaders. */
    public static final class Chooser implements UnaryOperator<String> {
        @Override
        public String apply(String json) {
            Fields fields = Fields.parse(json);
            SelectionRequest request =
                    SelectionFormat.readRequest(fields.value("profile", ProfileFormat::read), fields);
            return Selector.standard().select(request).suite().toString();
        }
    }

    private Regret() {}

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        System.out.println(
                "| Platform | Mean | Worst | Met | Withheld: mean | Withheld: worst |\n|---|---|---|---|---|---|");
        for (Platform platform : PLATFORMS) {
            Map<Integer, Map<Suite, Double>> costs = platform.isSimulated()
                    ? simulatedCosts(platform)
                    : timedCosts(Path.of(args[0], platform.measurements()));
            List<Case> shipped = judge(platform, costs, new Chooser());
            List<Case> withheld = judgeWithheld(platform, costs);
            System.out.println("| " + platform.name() + " | " + summary(shipped) + " | "
                    + (worst(shipped).regret() <= TARGET ? "yes" : "no") + " | " + summary(withheld) + " |");
            System.err.println("    the worst are " + worst(shipped) + " and " + worst(withheld));
        }
    }

    private static Platform timed(String name, String implementation, boolean aes, String calibration) {
        return new Platform(
                name,
                Map.of("architecture", "x86-64", "aesInstructions", aes, "implementation", implementation),
                calibration);
    }

    private static Platform simulated(String name, String architecture, String platform) {
        return new Platform(
                name + ", simulated",
                Map.of("architecture", architecture, "aesInstructions", false, "implementation", "c"),
                platform);
    }

    /** By size and suite, the cost of sealing a message and opening it. */
    private static Map<Integer, Map<Suite, Double>> timedCosts(Path calibration) throws IOException {
        Map<Integer, Map<Suite, Double>> costs = new TreeMap<>();
        for (Calibration.Measurement timing :
                Calibration.parse(Files.readString(calibration)).measurements()) {
            add(costs, timing.bytes(), timing.suite(), timing.sealNanos() + timing.openNanos());
        }
        return costs;
    }

    /** A simulator counts the same every time, so the shipped figures are as good as new ones. */
    private static Map<Integer, Map<Suite, Double>> simulatedCosts(Platform platform) {
        Map<Integer, Map<Suite, Double>> costs = new TreeMap<>();
        for (Figure figure : Evidence.FIGURES) {
            boolean isMessage = figure.metric() == Metric.TIME || figure.metric() == Metric.OPEN_TIME;
            if (isMessage
                    && figure.platform().equals(platform.measurements())
                    && figure.implementation().equals("prisec-c")) {
                Suite suite = CipherName.of(figure.cipher())
                        .suite(figure.keyBits(), figure.mode())
                        .orElseThrow();
                add(costs, Integer.parseInt(figure.bytes()), suite, Double.parseDouble(figure.value()));
            }
        }
        costs.keySet().retainAll(SIMULATED_SIZES);
        return costs;
    }

    private static void add(Map<Integer, Map<Suite, Double>> costs, int bytes, Suite suite, double cost) {
        costs.computeIfAbsent(bytes, size -> new EnumMap<>(Suite.class)).merge(suite, cost, Double::sum);
    }

    private static List<Case> judge(
            Platform platform, Map<Integer, Map<Suite, Double>> costs, UnaryOperator<String> chooser) {
        List<Case> cases = new ArrayList<>();
        costs.forEach((bytes, bySuite) -> {
            // A client declares its suites, so the choice is among those that were measured.
            Map<String, Object> profile = new TreeMap<>(platform.profile());
            profile.put("suites", bySuite.keySet().stream().map(Suite::toString).toList());
            for (AccessLevel level : LEVELS) {
                Map<Suite, Double> allowed = new EnumMap<>(bySuite);
                allowed.keySet()
                        .removeIf(suite ->
                                !suite.strength().meets(Policy.defaults().minimum(level, EnvironmentType.PRIVATE)));
                String chosen = chooser.apply(Json.write(
                        Map.of("profile", profile, "level", level.name(), "environment", "PRIVATE", "bytes", bytes)));
                double regret = requireNonNull(allowed.get(Suite.parse(chosen))) / Collections.min(allowed.values());
                cases.add(new Case(level, bytes, chosen, regret));
            }
        });
        return cases;
    }

    /** Runs another copy of the selector, which is given edited evidence files in place of the shipped ones. */
    @SuppressWarnings("unchecked")
    private static List<Case> judgeWithheld(Platform platform, Map<Integer, Map<Suite, Double>> costs)
            throws IOException, ReflectiveOperationException {
        Map<String, String> edited = evidenceWithout(platform.measurements().replace(".csv", ""));
        URL[] jar = {Regret.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader()) {
            @Override
            public InputStream getResourceAsStream(String name) {
                String text = edited.get(name.substring(name.lastIndexOf('/') + 1));
                return text == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(text.getBytes(UTF_8));
            }
        }) {
            Object chooser =
                    loader.loadClass(Chooser.class.getName()).getConstructor().newInstance();
            return judge(platform, costs, (UnaryOperator<String>) chooser);
        }
    }

    private static Map<String, String> evidenceWithout(String name) {
        return Map.ofEntries(
                edit("implementations.csv", "(?m)^.*,(" + name + ",|" + name + "\\.csv)\\n", ""),
                edit("platforms.csv", "," + name + "\\.csv,", ",,"),
                edit("figures.csv", "(?m)^prisec-\\w+," + name + ",.*\\n", ""));
    }

    private static Map.Entry<String, String> edit(String file, String pattern, String replacement) {
        return Map.entry(file, DataFiles.text("evidence/" + file).replaceAll(pattern, replacement));
    }

    private static Case worst(List<Case> cases) {
        return Collections.max(cases, Comparator.comparingDouble(Case::regret));
    }

    private static String summary(List<Case> cases) {
        double mean = cases.stream().mapToDouble(Case::regret).average().orElseThrow();
        return String.format(Locale.ROOT, "%.2f | %.2f", mean, worst(cases).regret());
    }
}
