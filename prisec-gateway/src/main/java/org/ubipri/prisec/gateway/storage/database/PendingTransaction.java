package org.ubipri.prisec.gateway.storage.database;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;

/** One caller's transaction, whose outcome is held back until its batch is durable. */
final class PendingTransaction<T> {
    private final Function<Store.Transaction, T> work;
    private final CompletableFuture<Supplier<T>> released = new CompletableFuture<>();
    private @Nullable Supplier<T> outcome;

    PendingTransaction(Function<Store.Transaction, T> work) {
        this.work = work;
    }

    /** Returns whether the work ended without throwing. */
    boolean run(Store.Transaction records) {
        try {
            T result = work.apply(records);
            outcome = () -> result;
            return true;
        } catch (RuntimeException | Error e) {
            outcome = () -> {
                throw e;
            };
            return false;
        }
    }

    void release() {
        released.complete(requireNonNull(outcome));
    }

    void fail(StoreException failure) {
        released.complete(() -> {
            throw failure;
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome carries any failure.
    void whenReleased(Callback<T> callback) {
        released.thenAccept(callback::ended);
    }

    /** An interrupt does not end the wait, since the caller must learn whether its change was made. */
    T outcome() {
        return released.join().get();
    }
}
