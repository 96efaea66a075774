package org.ubipri.prisec.keys.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.RightsCache;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.internal.store.AuditThrottle;
import org.ubipri.prisec.keys.spi.link.Clocks;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.link.LinkService.Watcher;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selector;

/**
 * Runs the key service's transactions on its store, and tells the watchers of each once it is committed. Thread-safe.
 */
public final class TransactionRunner {
    private final Store store;
    private final DeviceLimits limits;
    private final LongSupplier clock;
    private final AgeClock ages;
    private final HoursClock hoursClock;
    private final RightsCache rights;
    private final Consumer<KeyTransaction> first;
    private final AuditThrottle throttle = new AuditThrottle();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private Selector selector = Selector.standard();
    private long clockCorrection;

    /** Every transaction that can write begins with {@code first}. */
    public TransactionRunner(
            Store store, DeviceLimits limits, Clocks clocks, RightsCache rights, Consumer<KeyTransaction> first) {
        this.store = store;
        this.limits = limits;
        this.clock = clocks.steady();
        this.ages = new AgeClock(clocks);
        this.hoursClock = new HoursClock(clocks.wall());
        this.rights = rights;
        this.first = first;
    }

    /** As {@link Store#transact(Function)}. */
    public <T> T run(Function<KeyTransaction, T> work) {
        return run(LockPlan.SITE, work);
    }

    /** As {@link Store#transact(LockPlan, Function)}. */
    public <T> T run(LockPlan plan, Function<KeyTransaction, T> work) {
        Execution<T> execution = new Execution<>(work);
        return execution.finish(() -> store.transact(plan, execution::attempt));
    }

    /** As {@link Store#transact(LockPlan, Function, Callback)}. */
    public <T> void run(LockPlan plan, Function<KeyTransaction, T> work, Callback<T> callback) {
        Execution<T> execution = new Execution<>(work);
        store.transact(plan, execution::attempt, outcome -> callback.endWith(() -> execution.finish(outcome)));
    }

    public SiteView viewOf(Store.Transaction records) {
        return new SiteView(records, selectorFor(records.policy().policy()));
    }

    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    public void tellWatchers(Consumer<Watcher> notice) {
        watchers.forEach(notice);
    }

    private <T> T execute(Function<KeyTransaction, T> work, Store.Transaction records, PendingNotices notices) {
        KeyTransaction tx = new KeyTransaction(
                viewOf(records), now(records), ages, hoursClock, Event.TIME, notices, limits, throttle);
        hoursClock.check(records);
        if (!records.isReadOnly()) {
            first.accept(tx);
        }
        T result = work.apply(tx);
        if (notices.isEventful() && tx.now() > records.savedTime()) {
            records.saveTime(tx.now());
        }
        records.tellReplicas(notices::tellReplica);
        return result;
    }

    /** The store may repeat a transaction with more locks, and only the notices of the last attempt count. */
    private final class Execution<T> {
        private final Function<KeyTransaction, T> work;
        private @Nullable PendingNotices notices;

        Execution(Function<KeyTransaction, T> work) {
            this.work = work;
        }

        T attempt(Store.Transaction records) {
            if (notices != null) {
                notices.repeating();
            }
            notices = new PendingNotices();
            return execute(work, records, notices);
        }

        T finish(Supplier<T> outcome) {
            T result;
            try {
                result = outcome.get();
            } finally {
                // A commit that failed may have reached the disk all the same.
                rights.forget(notices == null ? Set.of() : notices.changedRights());
            }
            PendingNotices committed = requireNonNull(notices);
            committed.committed();
            watchers.forEach(committed::tell);
            watchers.forEach(committed::tellDeletions);
            return result;
        }
    }

    /** If the machine's clock was set back while the service was down, time goes on from where it stopped. */
    private synchronized long now(Store.Transaction records) {
        long reading = clock.getAsLong();
        clockCorrection = Math.max(clockCorrection, records.savedTime() - reading);
        return reading + clockCorrection;
    }

    private synchronized Selector selectorFor(Policy policy) {
        if (!selector.policy().equals(policy)) {
            selector = Selector.of(policy);
        }
        return selector;
    }
}
