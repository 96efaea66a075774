package org.ubipri.prisec.keys.spi.store;

import java.util.Set;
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

    /** As {@link #transact(Function)}, but transactions that need other parts of the site may run beside it. */
    default <T> T transact(LockPlan plan, Function<Transaction, T> work) {
        return transact(work);
    }

    /** As {@link #transact(LockPlan, Function)}, but waits for no disk. */
    default <T> void transact(LockPlan plan, Function<Transaction, T> work, Callback<T> callback) {
        transact(work, callback);
    }

    /**
     * What a transaction expects to need. If it writes more than that allows, it is undone and runs again with more: first
     * with its locks, and then with the whole site. So its work must bear being repeated, unless the plan is {@link #SITE}.
     *
     * @param readFirst whether to try it with no lock, on the last committed state, where it waits for no other transaction
     * @param locks finds the locks. It may read only what none but the whole site's holder can change
     */
    record LockPlan(boolean readFirst, Function<Transaction, Set<StoreLock>> locks) {
        public static final LockPlan SITE = new LockPlan(false, records -> Set.of(StoreLock.SITE));

        public static final LockPlan READ = new LockPlan(true, SITE.locks);

        /** For adding to the audit trail, and for looking whether there is work to do, which mostly there is not. */
        public static final LockPlan POLL = of();

        public static LockPlan of(StoreLock... locks) {
            return new LockPlan(false, records -> Set.of(locks));
        }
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

        /** The id for a new key. It is above that of every key which this transaction can see. */
        default long takeKeyId() {
            return nextKeyId();
        }

        /** Whether it runs with no lock, on the last committed state. */
        default boolean isReadOnly() {
            return false;
        }

        /** Comes before an effect outside the store that is followed by a write, and must not be repeated. */
        default void requireWriting() {}

        /** Throws {@link LocksNeededException} unless no other transaction is running. */
        default void requireSite() {}

        /** Where several services share the store, the others are told this too, if the transaction commits. */
        default void tellReplicas(Consumer<Replica> notices) {}
    }
}
