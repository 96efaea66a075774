package org.ubipri.prisec.gateway.storage.database;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/** One caller's transaction, whose outcome is held back until its batch is durable. */
final class PendingTransaction<T> {
    private final Function<Store.Transaction, T> work;
    private final CompletableFuture<Supplier<T>> released = new CompletableFuture<>();
    private @Nullable Supplier<T> outcome;

    private LockPlan plan;
    private boolean succeeded;

    PendingTransaction(LockPlan plan, Function<Store.Transaction, T> work) {
        this.plan = plan;
        this.work = work;
    }

    boolean needsSite() {
        return plan.equals(LockPlan.SITE) || plan.equals(LockPlan.READ);
    }

    /** From now on it runs only with the whole site. */
    void escalate() {
        plan = LockPlan.SITE;
    }

    /** Bad input or a bad row can keep a plan from finding its locks. The work itself then says what is wrong. */
    Set<StoreLock> locksIn(Store.Transaction records) {
        try {
            return plan.locks().apply(records);
        } catch (RuntimeException e) {
            return Set.of(StoreLock.SITE);
        }
    }

    /** Returns whether the work ended without throwing. */
    boolean run(Store.Transaction records) {
        try {
            T result = work.apply(records);
            outcome = () -> result;
            succeeded = true;
        } catch (RuntimeException | Error e) {
            outcome = () -> {
                throw e;
            };
            succeeded = false;
        }
        return succeeded;
    }

    boolean hasSucceeded() {
        return succeeded;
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
