package org.ubipri.prisec.keys.internal.link;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;

/**
 * Tells whether a device number or a key id has ever been issued. For a number above the highest that it knows it must ask
 * the store, since a replica may have issued it a moment ago. All who are waiting share that one read, so a flood of
 * made-up numbers queues one transaction at a time. Thread-safe.
 */
final class IssuedNumbers {
    private final Store store;
    private final ToLongFunction<Store.Transaction> lastIssued;
    private volatile long highest;
    /** Those who wait for the next read. One that has been asked for can miss a number issued since. */
    private List<Callback<Long>> waiting = new ArrayList<>();

    private boolean reading;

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
        synchronized (this) {
            waiting.add(last -> issued.endWith(() -> number <= last.get()));
        }
        readForWaiting();
    }

    private void readForWaiting() {
        List<Callback<Long>> group;
        synchronized (this) {
            if (reading || waiting.isEmpty()) {
                return;
            }
            group = waiting;
            waiting = new ArrayList<>();
            reading = true;
        }
        Callback<Long> everyone = last -> {
            synchronized (this) {
                reading = false;
            }
            group.forEach(each -> each.ended(last));
            readForWaiting();
        };
        everyone.failIfThrown(() -> store.transact(
                LockPlan.READ, lastIssued::applyAsLong, last -> everyone.endWith(() -> remember(last.get()))));
    }

    private long remember(long last) {
        highest = last;
        return last;
    }
}
