package org.ubipri.prisec.bench.ciphers;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.ubipri.prisec.bench.Percentiles;

/** Times every suite beside its peers, prints how the targets stand, and can write the docs' tables and chart. */
public final class CipherSpeed {
    private static final String USAGE = "usage: CipherSpeed LAUNCHES ROUNDS [PAGE], such as 7 12 docs/performance.md";
    private static final String NEWEST_JDK = "JAVA_HOME_25";
    private static final String OPEN_PACKAGE = "--add-opens=java.base/com.sun.crypto.provider=ALL-UNNAMED";

    private final Figures figures = new Figures();
    private final int rounds;
    private final Optional<Path> newestJava;
    private final Path nativePrograms = Files.createTempDirectory("prisec-ciphers");

    /** Those that share a launch. */
    private final List<Library> rivals = new ArrayList<>();

    /** The worst launch's, since the compiler may remove an allocation in one launch and not in the next. */
    private double bytesPerMessage;

    private CipherSpeed(int rounds, Optional<Path> newestJava) throws IOException, InterruptedException {
        this.rounds = rounds;
        this.newestJava = newestJava;
        nativePrograms.toFile().deleteOnExit();
        for (Library library : EnumSet.complementOf(EnumSet.of(Library.NEWEST, Library.PORTABLE))) {
            if (!library.isNative() || NativeLibrary.compile(library, nativePrograms)) {
                rivals.add(library);
            } else {
                System.err.println("Going on without " + library + ". Install g++, libcrypto++-dev and libssl-dev.");
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length < 2
                || arguments.length > 3
                || !(arguments[0] + " " + arguments[1]).matches("[1-9]\\d? [1-9]\\d?")) {
            System.err.println(USAGE);
            System.exit(2);
        }
        int launches = Integer.parseInt(arguments[0]);
        // Checked first, so that minutes of measuring are not lost to a mistyped path.
        Optional<ResultsPage> page =
                arguments.length == 3 ? Optional.of(new ResultsPage(Path.of(arguments[2]))) : Optional.empty();
        CipherSpeed run = new CipherSpeed(Integer.parseInt(arguments[1]), newestJava());
        double selectNanos = selectNanos();
        for (int launch = 1; launch <= launches; launch++) {
            System.err.println("Launch " + launch + " of " + launches);
            run.launchEachPath();
        }
        String report = ResultsPage.text(
                run.figures, SpeedTargets.table(run.figures, run.bytesPerMessage, selectNanos), launches, run.rounds);
        System.out.println(report);
        if (page.isPresent()) {
            page.get().write(report, run.figures);
        }
    }

    private static Optional<Path> newestJava() {
        Optional<Path> java = Optional.ofNullable(System.getenv(NEWEST_JDK)).map(home -> Path.of(home, "bin", "java"));
        if (java.isEmpty()) {
            System.err.println("Going on without the newest JDK. Set " + NEWEST_JDK + " to the folder of a JDK 25.");
        } else if (!Files.isExecutable(java.get())) {
            System.err.println("There is no " + java.get() + ". Set " + NEWEST_JDK + " to the folder of a JDK 25.");
            System.exit(2);
        }
        return java;
    }

    private void launchEachPath() throws RunnerException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        launch(rivals, java, OPEN_PACKAGE);
        if (newestJava.isPresent()) {
            launch(List.of(Library.NEWEST), newestJava.get(), OPEN_PACKAGE);
        }
        launch(List.of(Library.PORTABLE), java, "-Dprisec.portable=true");
    }

    private void launch(List<Library> libraries, Path java, String option) throws RunnerException {
        List<Cell> cells = Cell.of(libraries);
        String names = libraries.stream().map(Library::name).collect(joining(" "));
        RunResult result = new Runner(new OptionsBuilder()
                        .include(CipherBenchmark.class.getName())
                        .param("libraries", names)
                        .param("nativePrograms", nativePrograms.toString())
                        .jvm(java.toString())
                        .jvmArgsAppend(option, "-Xms1g", "-Xmx1g")
                        .forks(1)
                        .warmupIterations(0)
                        .measurementIterations(rounds * cells.size())
                        .measurementTime(TimeValue.milliseconds(3))
                        .syncIterations(false)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        Map<Cell, Double> best = new LinkedHashMap<>();
        List<Double> allocations = new ArrayList<>();
        int index = 0;
        for (IterationResult iteration :
                result.getBenchmarkResults().iterator().next().getIterationResults()) {
            Cell cell = cells.get(index++ % cells.size());
            best.merge(cell, reported(iteration, "nanos"), Math::min);
            if (cell.equals(SpeedTargets.MESSAGE)) {
                allocations.add(reported(iteration, "allocatedBytes"));
            }
        }
        best.forEach(figures::add);
        allocations.stream()
                .min(Double::compare)
                .ifPresent(least -> bytesPerMessage = Math.max(bytesPerMessage, least));
    }

    private static double reported(IterationResult iteration, String name) {
        return Objects.requireNonNull(iteration.getSecondaryResults().get(name)).getScore();
    }

    /** The median of seven runs of the launcher, after one that may have to build it. */
    private static double selectNanos() throws IOException, InterruptedException {
        if (!Files.isExecutable(Path.of("prisec"))) {
            return Double.NaN;
        }
        String[] command = {
            "./prisec", "select", "--profile", "redmi-note-3", "--level", "basic", "--environment", "private"
        };
        List<Double> times = new ArrayList<>();
        for (int run = 0; run < 8; run++) {
            long start = System.nanoTime();
            Process select = new ProcessBuilder(command)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            if (select.waitFor() != 0) {
                return Double.NaN;
            }
            times.add((double) (System.nanoTime() - start));
        }
        return Percentiles.median(times.subList(1, times.size()));
    }
}
