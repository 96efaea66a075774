package org.ubipri.prisec.cli.selection;

import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.cli.options.Columns;
import org.ubipri.prisec.cli.options.ExitStatus;
import org.ubipri.prisec.cli.options.Units;
import org.ubipri.prisec.selection.Benchmark;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Calibration.Measurement;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.text.Amounts;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.suite.Suite;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "bench", description = "Times every suite on this machine. 'prisec select --evidence' takes the CSV.")
public final class BenchCommand implements Callable<Integer> {
    private static final int BAR_WIDTH = 40;
    private static final int BUSY_BELOW_PERCENT = 33;

    @Option(
            names = "--suite",
            paramLabel = "SUITE",
            split = ",",
            description = "A suite to time; repeat for more. Default: all.")
    private List<Suite> suites = new ArrayList<>();

    @Option(
            names = "--bytes",
            paramLabel = "N",
            converter = Units.Bytes.class,
            description = "A payload size, such as 64 or 1MiB; repeat for more. Default: five from 16 bytes to 1 MiB.")
    private List<Integer> sizes = new ArrayList<>();

    @Option(names = "--paper", description = "Runs the PRISEC paper's plan: 1, 5 and 10 MiB, 100 runs each. Slow.")
    private boolean paper;

    @Option(names = "--csv", paramLabel = "FILE", description = "Writes the times to this file.")
    private @Nullable Path csv;

    @Option(names = "--svg", paramLabel = "FILE", description = "Writes a chart of the times to this file.")
    private @Nullable Path svg;

    @Option(names = "--json", description = "Prints a JSON object on each line.")
    private boolean json;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws InterruptedException, IOException {
        Stream.of(csv, svg).filter(Objects::nonNull).forEach(BenchCommand::requireWritable);
        if (csv != null
                && svg != null
                && csv.toAbsolutePath().normalize().equals(svg.toAbsolutePath().normalize())) {
            throw new InvalidInputException("--csv and --svg name the same file; give each its own");
        }
        Calibration calibration = measure();

        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            CalibrationFormat.write(calibration).forEach(timing -> out.println(Json.write(timing)));
        } else {
            printTable(calibration.measurements(), out);
        }
        if (csv != null) {
            Files.writeString(csv, calibration.toCsv());
        }
        if (svg != null) {
            Files.writeString(svg, calibration.toSvg());
        }
        return ExitStatus.SUCCESS;
    }

    private Calibration measure() throws InterruptedException {
        PrintWriter err = spec.commandLine().getErr();
        if (!Ciphers.isOnFastPath()) {
            err.println("prisec: timing the portable code, since this JVM or processor does not offer its AES and"
                    + " GHASH; docs/performance.md says when it does");
        }
        LongSupplier clock = clock();
        long start = clock.getAsLong();
        long wallStart = System.nanoTime();
        Calibration calibration = benchmark().withClock(clock).run(progress(err));
        long percentOfACore = 100 * (clock.getAsLong() - start) / (System.nanoTime() - wallStart);
        if (percentOfACore < BUSY_BELOW_PERCENT) {
            err.println("prisec: the machine was busy and gave the benchmark " + percentOfACore
                    + "% of a core, so some times may be far too high; run it again when it is quiet");
        }
        return calibration;
    }

    private Benchmark benchmark() {
        Benchmark benchmark = paper ? Benchmark.paper() : Benchmark.standard();
        if (!suites.isEmpty()) {
            benchmark = benchmark.withSuites(Set.copyOf(suites));
        }
        if (!sizes.isEmpty()) {
            benchmark = benchmark.withSizes(Set.copyOf(sizes));
        }
        return benchmark;
    }

    private static LongSupplier clock() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        // Windows counts a thread's time in steps of 15 ms, far longer than a batch.
        boolean precise = threads.isCurrentThreadCpuTimeSupported()
                && !System.getProperty("os.name").startsWith("Windows");
        return precise ? threads::getCurrentThreadCpuTime : System::nanoTime;
    }

    /** A terminal gets a bar that redraws itself; a log gets a line for each quarter. */
    @SuppressWarnings("SystemConsoleNull")
    private static IntConsumer progress(PrintWriter err) {
        boolean terminal = System.console() != null;
        int[] quarters = {-1};
        return percent -> {
            String done = "#".repeat(BAR_WIDTH * percent / 100);
            String bar = "[" + done + " ".repeat(BAR_WIDTH - done.length()) + "] " + percent + "%";
            if (terminal) {
                err.print("\r" + bar + (percent == 100 ? "\n" : ""));
                err.flush();
            } else if (percent / 25 > quarters[0]) {
                quarters[0] = percent / 25;
                err.println(bar);
            }
        };
    }

    /** Checked first, so that minutes of measuring are not lost to a mistyped path. */
    private static void requireWritable(Path file) {
        Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
        boolean writable =
                Files.exists(file) ? Files.isWritable(file) : Files.isDirectory(folder) && Files.isWritable(folder);
        if (!writable || Files.isDirectory(file)) {
            throw new InvalidInputException(
                    Text.printable(file.toString()),
                    "cannot be written; name a file in a folder that exists and that you may write to");
        }
    }

    private static void printTable(List<Measurement> timings, PrintWriter out) {
        List<Integer> sizes =
                timings.stream().map(Measurement::bytes).distinct().sorted().toList();
        List<String> heading = new ArrayList<>(List.of("seal / open"));
        sizes.forEach(bytes -> heading.add(Amounts.size(bytes)));
        heading.addAll(List.of("key set-up", "fitted seal time"));
        List<List<String>> rows = new ArrayList<>(List.of(heading));
        timings.stream()
                .collect(Collectors.groupingBy(Measurement::suite, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(ofSuite -> rows.add(row(ofSuite, sizes)));
        Columns.print(out, "", rows);
    }

    private static List<String> row(List<Measurement> ofSuite, List<Integer> sizes) {
        List<String> row = new ArrayList<>(List.of(ofSuite.get(0).suite().toString()));
        for (int bytes : sizes) {
            row.add(ofSuite.stream()
                    .filter(timing -> timing.bytes() == bytes)
                    .findFirst()
                    .map(timing -> Amounts.time(timing.sealNanos()) + " / " + Amounts.time(timing.openNanos()))
                    .orElse("-"));
        }
        row.add(Amounts.time(ofSuite.get(0).setupNanos()));
        row.add(ofSuite.size() == 1 ? "-" : CalibrationFormat.fittedSealTime(ofSuite));
        return row;
    }
}
