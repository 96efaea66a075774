package org.ubipri.prisec.gateway.storage.records;

import java.util.Set;
import java.util.function.BooleanSupplier;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.store.LocksNeededException;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/** Lets a transaction write only what its batch has locked. A write that nothing here names needs the whole site. */
public final class Permissions {
    private Set<StoreLock> held = Set.of(StoreLock.SITE);
    private boolean permitted;
    private boolean refused;

    public Permissions(Sql sql) {
        sql.checkWritesWith(() -> require(permitted));
    }

    /** Runs a transaction under these locks, and returns whether they were enough, whatever it made of a refusal. */
    public boolean suffice(Set<StoreLock> locks, Runnable transaction) {
        held = locks;
        refused = false;
        try {
            transaction.run();
            return !refused;
        } finally {
            held = Set.of(StoreLock.SITE);
        }
    }

    boolean holdsSite() {
        return held.contains(StoreLock.SITE);
    }

    boolean holds(StoreLock lock) {
        return held.contains(lock);
    }

    /** Runs {@code write} if the whole site is held, or else if {@code locked} says that enough of it is. */
    void writeIf(BooleanSupplier locked, Runnable write) {
        require(holdsSite() || locked.getAsBoolean());
        permitted = true;
        try {
            write.run();
        } finally {
            permitted = false;
        }
    }

    void require(boolean locked) {
        if (!locked && !holdsSite()) {
            refused = true;
            throw new LocksNeededException();
        }
    }
}
