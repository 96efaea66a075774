package org.ubipri.prisec.keys.internal.link;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;

/**
 * Tells whether a device number or a key id has ever been issued. For a number above the highest that it knows it must ask
 * the store, since a replica may have issued it a moment ago. All who are waiting share that one read, so a flood of
 * made-up numbers queues one transaction at a time. Thread-safe.
 */
final class IssuedNumbers {
    private final Store store;
    private final ToLongFunction<Store.Transaction> lastIssued;
    private volatile long highest;
    /** Those who wait for a read that has not begun. A read in progress can miss a number issued since it began. */
    private @Nullable List<Callback<Long>> waiting;

    IssuedNumbers(Store store, ToLongFunction<Store.Transaction> lastIssued) {
        this.store = store;
        this.lastIssued = lastIssued;
    }

    /** It waits for no disk, and a failure of the store goes to the callback. */
    void check(long number, Callback<Boolean> issued) {
        if (number <= highest) {
            issued.ended(() -> number > 0);
            return;
        }
        Callback<Long> waiter = last -> issued.endWith(() -> number <= last.get());
        List<Callback<Long>> group;
        synchronized (this) {
            if (waiting != null) {
                waiting.add(waiter);
                return;
            }
            group = new ArrayList<>(List.of(waiter));
            waiting = group;
        }
        Callback<Long> everyone = last -> {
            close(group);
            group.forEach(each -> each.ended(last));
        };
        everyone.failIfThrown(() -> store.transact(
                records -> {
                    close(group);
                    return lastIssued.applyAsLong(records);
                },
                last -> everyone.endWith(() -> remember(last.get()))));
    }

    private long remember(long last) {
        highest = last;
        return last;
    }

    @SuppressWarnings("ReferenceEquality") // a later group may have the same contents
    private synchronized void close(List<Callback<Long>> group) {
        if (waiting == group) {
            waiting = null;
        }
    }
}
