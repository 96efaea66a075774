package org.ubipri.prisec.bench.network;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.ubipri.prisec.bench.Percentiles;

/** One side of a comparison, with the laps that it has run. */
final class Competitor {
    /** How many operations finished, and the nanoseconds that each took if they were timed one by one. */
    record Done(long count, long[] latencies) {}

    interface Work {
        /** Starts operations until a reading of {@link System#nanoTime}, and returns once all have finished. */
        Done until(long deadline) throws Exception;
    }

    record Lap(Done done, long nanos, long processorNanos) {
        double perSecond() {
            return done.count() * 1e9 / nanos;
        }

        double cores() {
            return (double) processorNanos / nanos;
        }

        double medianMillis() {
            return Percentiles.median(Arrays.stream(done.latencies()).asDoubleStream()) / 1e6;
        }
    }

    private final String name;
    private final ProcessHandle process;
    private final Work work;
    private final List<Lap> laps = new ArrayList<>();

    /** The time that {@code process} spends on a processor is noted, as it says more than rates on a busy machine. */
    Competitor(String name, ProcessHandle process, Work work) {
        this.name = name;
        this.process = process;
        this.work = work;
    }

    /** The same work, with no laps yet. */
    Competitor again() {
        return new Competitor(name, process, work);
    }

    void run(Duration length, boolean counts) throws Exception {
        Lap lap = lap(length);
        if (counts) {
            laps.add(lap);
        }
    }

    Lap lap(Duration length) throws Exception {
        long processorBefore = processorNanos();
        long start = System.nanoTime();
        Done done = work.until(start + length.toNanos());
        return new Lap(done, System.nanoTime() - start, processorNanos() - processorBefore);
    }

    double median(ToDoubleFunction<Lap> figure) {
        return Percentiles.median(laps.stream().mapToDouble(figure));
    }

    /** The median over the rounds of this one's figure divided by the peer's. */
    double ratioTo(Competitor peer, ToDoubleFunction<Lap> figure) {
        return Percentiles.median(IntStream.range(0, laps.size())
                .mapToDouble(i -> figure.applyAsDouble(laps.get(i)) / figure.applyAsDouble(peer.laps.get(i))));
    }

    double latencyMillis(int percent) {
        LongStream nanos =
                laps.stream().flatMapToLong(lap -> Arrays.stream(lap.done().latencies()));
        return Percentiles.percentile(percent, nanos.asDoubleStream()) / 1e6;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%-34s %8.1f us of processor each; a second: %s",
                name,
                median(lap -> lap.processorNanos() / 1e3 / lap.done().count()),
                laps.stream().map(lap -> Math.round(lap.perSecond())).toList());
    }

    private long processorNanos() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
    }
}
