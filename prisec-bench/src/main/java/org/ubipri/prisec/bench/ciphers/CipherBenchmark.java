package org.ubipri.prisec.bench.ciphers;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Gives each of JMH's iterations to the next cell, so it means something only when {@link CipherSpeed} runs it. A JVM
 * for each of several hundred cells would take hours, and would time rivals minutes apart.
 */
@State(Scope.Thread)
public class CipherBenchmark {
    private static final int WARM_UP_PASSES = 4;
    private static final int WARM_UP_CALLS = 1000;
    private static final double BATCH_NANOS = 500_000;
    private static final byte[] NOTHING = new byte[0];
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @Param("PRISEC")
    public String libraries = "";

    @Param("none")
    public String nativePrograms = "";

    private final Map<Cell, Operation> operations = new HashMap<>();
    private final Map<Library, NativeLibrary> natives = new EnumMap<>(Library.class);
    private List<Cell> cells = List.of();
    private Cell cell = SpeedTargets.MESSAGE;
    private int iterations;
    private double leastNanos;
    private double leastBytes;

    /** An iteration's best batch, for one message. The clock is the thread's own, which a busy machine does not inflate. */
    @AuxCounters(AuxCounters.Type.EVENTS)
    @State(Scope.Thread)
    public static class Best {
        public double nanos;
        public double allocatedBytes;
    }

    @Setup(Level.Trial)
    public void warmUp() throws Exception {
        List<Library> chosen =
                Stream.of(libraries.split(" ")).map(Library::valueOf).toList();
        cells = Cell.of(chosen);
        for (Library library : chosen) {
            if (library.isNative()) {
                natives.put(library, new NativeLibrary(library, Path.of(nativePrograms)));
            }
        }
        for (Cell each : cells) {
            if (!each.library().isNative()) {
                operations.put(each, Operation.of(each));
            }
        }
        // The compiler counts calls, not bytes.
        for (int pass = 0; pass < WARM_UP_PASSES; pass++) {
            for (Cell each : cells) {
                repeat(operations.get(each), each.bytes() > 1024 ? 1 : WARM_UP_CALLS);
            }
        }
    }

    @Setup(Level.Iteration)
    public void nextCell() {
        cell = cells.get(iterations++ % cells.size());
        leastNanos = Double.POSITIVE_INFINITY;
        leastBytes = Double.POSITIVE_INFINITY;
    }

    @Benchmark
    public byte[] batch(Best best) throws Exception {
        byte[] result = NOTHING;
        if (cell.library().isNative()) {
            leastNanos = Math.min(
                    leastNanos,
                    Objects.requireNonNull(natives.get(cell.library())).nanos(cell));
        } else {
            Operation operation = operations.get(cell);
            int calls = (int) Math.max(1, BATCH_NANOS / leastNanos);
            long bytes = THREADS.getCurrentThreadAllocatedBytes();
            long start = THREADS.getCurrentThreadCpuTime();
            result = repeat(operation, calls);
            long took = THREADS.getCurrentThreadCpuTime() - start;
            leastBytes = Math.min(leastBytes, (double) (THREADS.getCurrentThreadAllocatedBytes() - bytes) / calls);
            // A virtual machine's clock can stand still, which does not make the work free.
            leastNanos = took > 0 ? Math.min(leastNanos, (double) took / calls) : leastNanos;
        }
        best.nanos = leastNanos;
        best.allocatedBytes = leastBytes;
        return result;
    }

    @TearDown(Level.Trial)
    public void stop() {
        natives.values().forEach(NativeLibrary::close);
    }

    private static byte[] repeat(@Nullable Operation operation, int calls) throws Exception {
        byte[] result = NOTHING;
        for (int call = 0; operation != null && call < calls; call++) {
            result = operation.run();
        }
        return result;
    }
}
