package org.ubipri.prisec.keys.spi.store;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Hears once how a call has ended, perhaps on the store's own thread. It must not block or throw. */
@FunctionalInterface
public interface Callback<T> {
    /** {@code outcome} gives the call's result, or throws what the call threw. */
    void ended(Supplier<T> outcome);

    /** Starts a call. The result waits for its end, also through an interrupt, and may be asked once. */
    static <T> Supplier<T> start(Consumer<Callback<T>> call) {
        Semaphore ended = new Semaphore(0);
        List<Supplier<T>> outcomes = new ArrayList<>(1);
        call.accept(outcome -> {
            outcomes.add(outcome);
            ended.release();
        });
        return () -> {
            ended.acquireUninterruptibly();
            return outcomes.get(0).get();
        };
    }

    /** Runs {@code call} now, and passes on how it ends. */
    default void endWith(Supplier<T> call) {
        Supplier<T> outcome;
        try {
            T result = call.get();
            outcome = () -> result;
        } catch (RuntimeException | Error e) {
            outcome = () -> {
                throw e;
            };
        }
        ended(outcome);
    }

    /** Runs {@code start}, which is to call this back in the end. If it throws instead, that is passed on. */
    default void failIfThrown(Runnable start) {
        try {
            start.run();
        } catch (RuntimeException | Error e) {
            ended(() -> {
                throw e;
            });
        }
    }
}
