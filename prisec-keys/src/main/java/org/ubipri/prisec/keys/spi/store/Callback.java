package org.ubipri.prisec.keys.spi.store;

import java.util.function.Supplier;

/** Hears once how a call has ended, perhaps on the store's own thread. It must not block. */
@FunctionalInterface
public interface Callback<T> {
    /** {@code outcome} gives the call's result, or throws what the call threw. */
    void ended(Supplier<T> outcome);

    /** Runs {@code call} now, and passes on how it ends. */
    default void after(Supplier<T> call) {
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
}
