package org.ubipri.prisec.keys.internal.link;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.store.Callback;
import org.ubipri.prisec.keys.spi.store.Store;

/**
 * Tells whether a device number has ever been issued. For a number above the highest that it knows it must ask the store,
 * since a replica may have issued it a moment ago. All who are waiting share that one read, so a flood of made-up numbers
 * queues one transaction at a time. Thread-safe.
 */
final class IssuedNumbers {
    private final Store store;
    private volatile long highest;
    /** Those who wait for a read that has not begun. A read that has begun may be too early for a newcomer. */
    private @Nullable List<Callback<Long>> waiting;

    IssuedNumbers(Store store) {
        this.store = store;
    }

    /** It waits for no disk, and a failure of the store goes to the callback. */
    void check(long number, Callback<Boolean> issued) {
        if (number <= highest) {
            issued.ended(() -> number > 0);
            return;
        }
        Callback<Long> waiter = last -> issued.after(() -> number <= last.get());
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
        everyone.unlessThrown(() -> store.transact(
                records -> {
                    close(group);
                    return records.lastDeviceNumber();
                },
                last -> everyone.after(() -> remember(last.get()))));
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
