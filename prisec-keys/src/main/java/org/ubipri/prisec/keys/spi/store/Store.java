package org.ubipri.prisec.keys.spi.store;

import java.util.function.Consumer;
import java.util.function.Function;

/** Where the key service keeps what it knows. */
public interface Store {
    /**
     * Runs {@code work} as if nothing else ran, perhaps on another thread. Returns only once what it wrote and what it
     * read are durable. If it throws, none of its writes are kept and the exception reaches the caller unchanged.
     */
    <T> T transact(Function<Transaction, T> work);

    /** As {@link #transact(Function)}, but waits for no disk. It throws, and calls nobody, if the store is closed. */
    default <T> void transact(Function<Transaction, T> work, Callback<T> callback) {
        callback.endWith(() -> transact(work));
    }

    /** What the services on one store tell each other. */
    interface Replica {
        /** A hint frame to pass to every connection of a device. */
        void hint(String device, byte[] frame);

        /** The device's credentials no longer count, so connections made with them must end. */
        void loggedOut(String device);

        /** The device's next credentials are in use. Connections made with the old must end, and their queues stay. */
        default void rotated(String device, byte[] oldPasswordHash) {}
    }

    /** Plain records, with no rules and no cascades beyond those stated. */
    interface Transaction extends SiteRecords, KeyRecords, ClockRecords {
        ReportRecords reports();

        OscoreRecords oscore();

        ReplayRecords replays();

        void record(Event event);

        /** The last time saved, or 0, so that the service's clock does not step back across a restart. */
        long savedTime();

        void saveTime(long millis);

        /** Where several services share the store, the others are told this too, if the transaction commits. */
        default void tellReplicas(Consumer<Replica> notices) {}
    }
}
