package org.ubipri.prisec.selection.internal.bench;

import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.suite.Suite;

/**
 * What to time, and for how long.
 *
 * @param warmUp the least time, by {@code clock}, that the suites together warm up for
 * @param rounds how many times every suite and size is timed in turn
 * @param shortest rounds go on at least this long, so that a small plan also reaches fully compiled code
 * @param longest rounds stop early after this long
 * @param mean whether to report the mean of the rounds, and not the best
 */
public record BenchmarkPlan(
        Set<Suite> suites,
        Set<Integer> sizes,
        Duration warmUp,
        int rounds,
        Duration shortest,
        Duration longest,
        boolean mean,
        LongSupplier clock) {

    public BenchmarkPlan {
        if (suites.isEmpty() || sizes.isEmpty() || sizes.size() > 64) {
            throw new InvalidInputException("a benchmark takes at least one suite, and 1 to 64 sizes");
        }
        for (int bytes : sizes) {
            if (bytes < 0 || bytes > Envelope.MAX_PAYLOAD_BYTES) {
                throw new InvalidInputException(
                        "bytes", "expected a size from 0 to " + Envelope.MAX_PAYLOAD_BYTES + ", not " + bytes);
            }
        }
        suites = Collections.unmodifiableSet(new TreeSet<>(suites));
        sizes = Collections.unmodifiableSet(new TreeSet<>(sizes));
    }

    public BenchmarkPlan with(Set<Suite> suites, Set<Integer> sizes, LongSupplier clock) {
        return new BenchmarkPlan(suites, sizes, warmUp, rounds, shortest, longest, mean, clock);
    }
}
