package org.ubipri.prisec.selection;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import org.ubipri.prisec.selection.internal.bench.BenchmarkPlan;
import org.ubipri.prisec.selection.internal.bench.BenchmarkRun;
import org.ubipri.prisec.suite.Suite;

/** Times sealing and opening on this device, to make a {@link Calibration}. Immutable: each {@code with} method gives a copy. */
public final class Benchmark {
    private static final int MIB = 1 << 20;
    private static final Duration WARM_UP = Duration.ofSeconds(4);

    private final BenchmarkPlan plan;

    Benchmark(BenchmarkPlan plan) {
        this.plan = plan;
    }

    /** Every suite at five sizes from 16 bytes to 1 MiB, keeping the best of many short runs. Under two minutes. */
    public static Benchmark standard() {
        return new Benchmark(new BenchmarkPlan(
                EnumSet.allOf(Suite.class),
                Set.of(16, 256, 1024, 16_384, MIB),
                WARM_UP,
                60,
                Duration.ofSeconds(3),
                Duration.ofSeconds(60),
                false,
                System::nanoTime));
    }

    /** The PRISEC paper's plan: its 16 suites at 1, 5 and 10 MiB, and the mean of 100 runs. It takes many minutes. */
    public static Benchmark paper() {
        return new Benchmark(new BenchmarkPlan(
                EnumSet.range(Suite.AES_128_GCM, Suite.CHACHA20_POLY1305),
                Set.of(MIB, 5 * MIB, 10 * MIB),
                WARM_UP,
                100,
                Duration.ZERO,
                Duration.ofDays(1),
                true,
                System::nanoTime));
    }

    public Benchmark withSuites(Set<Suite> suites) {
        return new Benchmark(plan.with(suites, plan.sizes(), plan.clock()));
    }

    /** Payload sizes in bytes. A suite skips those that it cannot seal. */
    public Benchmark withSizes(Set<Integer> sizes) {
        return new Benchmark(plan.with(plan.suites(), sizes, plan.clock()));
    }

    /**
     * Replaces the wall clock. The thread's own processor time is steadier on a busy device: on Android, pass {@code
     * Debug::threadCpuTimeNanos}.
     */
    public Benchmark withClock(LongSupplier nanos) {
        return new Benchmark(plan.with(plan.suites(), plan.sizes(), nanos));
    }

    /**
     * Measures on the calling thread, which should not be a user interface's.
     *
     * @param progress told each new percentage, up to 100
     * @throws InterruptedException if the thread is interrupted, which is how to cancel
     */
    public Calibration run(IntConsumer progress) throws InterruptedException {
        return new Calibration(new BenchmarkRun(plan, progress).measure());
    }
}
