package org.ubipri.prisec.gateway.storage.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.masterkey.MasterKey;
import org.ubipri.prisec.gateway.storage.records.Effects;
import org.ubipri.prisec.gateway.storage.records.Permissions;
import org.ubipri.prisec.gateway.storage.records.WritableRecords;
import org.ubipri.prisec.gateway.storage.rollback.HighWaterMark;
import org.ubipri.prisec.gateway.storage.rollback.Mark;
import org.ubipri.prisec.gateway.storage.rollback.RollbackGuard;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.gateway.storage.trail.TrailHead;
import org.ubipri.prisec.gateway.storage.trail.TrailWriter;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.Store.LockPlan;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/** The one connection that writes, with the caches that are only as good as its view of the data. */
public final class WriterSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WriterSession.class);
    private static final Set<StoreLock> WHOLE_SITE = Set.of(StoreLock.SITE);

    /** Leases are whole seconds. */
    private static final long LONG_BATCH_MILLIS = 1000;

    /** PostgreSQL has room for about 6,400 by default, for all gateways together. */
    private static final int MOST_LOCKS_IN_A_BATCH = 512;

    /** How much of the site a batch has locked. */
    private enum SiteLock {
        NONE,
        SHARED,
        EXCLUSIVE
    }

    /** How well the guard and the trail know the database. */
    private enum State {
        /** Anything may have changed, so no batch runs until one has checked it with the whole site. */
        UNCHECKED,
        /** Other gateways have committed since they last read it. */
        BEHIND,
        CURRENT
    }

    private final Engine engine;
    private final MasterKey masterKey;
    private final Connection connection;
    private final Sql sql;
    private final Engine.Commits commits;
    private final HighWaterMark highWater;
    private final RollbackGuard guard;
    private final TrailWriter trail;
    private final Permissions permissions;
    private WritableRecords records;
    private long syncedWrites;
    private State state = State.UNCHECKED;

    // Of the batch in hand.
    private SiteLock siteLock = SiteLock.NONE;
    private long beganAt;
    private Effects ofBatch = new Effects();
    private Effects ofTransaction = ofBatch;

    /** Takes the connection over. */
    public WriterSession(Engine engine, MasterKey masterKey, HighWaterMark highWater, Connection connection)
            throws SQLException {
        this.engine = engine;
        this.masterKey = masterKey;
        this.connection = connection;
        connection.setAutoCommit(false);
        this.commits = engine.writeOn(connection);
        this.sql = new Sql(connection);
        this.guard = new RollbackGuard(sql, commits, highWater);
        this.highWater = highWater;
        this.trail = new TrailWriter(sql, masterKey);
        this.permissions = new Permissions(sql);
        this.records = newRecords();
    }

    static WriterSession open(Engine engine, MasterKey masterKey, HighWaterMark highWater) {
        try {
            Connection connection = engine.connect();
            try {
                return new WriterSession(engine, masterKey, highWater, connection);
            } catch (SQLException | StoreException e) {
                connection.close();
                throw e;
            }
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Call it between batches. */
    ReaderSession openReader() {
        try {
            Connection reader = engine.connect();
            try {
                reader.setAutoCommit(false);
                return new ReaderSession(engine, masterKey, highWater, reader, commits.readOn(reader));
            } catch (SQLException e) {
                reader.close();
                throw e;
            }
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Begins a batch with the whole site. Throws {@code OlderDatabaseException} unless all that was acknowledged is there. */
    void begin() {
        commits.lockSite();
        beginWithSite();
    }

    /** Begins a batch, runs those transactions whose locks it gets, and returns those that have ended. */
    List<PendingTransaction<?>> run(List<PendingTransaction<?>> batch) {
        boolean wantsSite = state == State.UNCHECKED
                || !commits.isShared()
                || batch.stream().anyMatch(PendingTransaction::needsSite);
        if (!wantsSite || !commits.tryLockSite()) {
            return runSharing(batch);
        }
        beginWithSite();
        batch.forEach(transaction -> run(transaction, WHOLE_SITE));
        return List.copyOf(batch);
    }

    private void beginWithSite() {
        siteLock = SiteLock.EXCLUSIVE;
        catchUp();
        if (state != State.CURRENT) {
            try {
                guard.check();
            } catch (SQLException e) {
                throw StoreException.of(e);
            }
            adoptMasterKeyAndTrail(highWater.file.mark().lastEvent());
        }
        if (state == State.UNCHECKED) {
            commits.continueKeyIdsAfter(records.nextKeyId() - 1);
        }
        state = State.CURRENT;
        beganAt = System.nanoTime();
    }

    private List<PendingTransaction<?>> runSharing(List<PendingTransaction<?>> batch) {
        siteLock = commits.tryShareSite() ? SiteLock.SHARED : SiteLock.NONE;
        if (siteLock == SiteLock.NONE) {
            return List.of();
        }
        catchUp();
        Map<PendingTransaction<?>, Set<StoreLock>> needs = new LinkedHashMap<>();
        Set<StoreLock> wanted = new HashSet<>();
        for (PendingTransaction<?> transaction : batch) {
            if (wanted.size() >= MOST_LOCKS_IN_A_BATCH) {
                break;
            }
            Set<StoreLock> locks = transaction.locksIn(records);
            if (locks.contains(StoreLock.SITE)) {
                transaction.escalate();
            } else {
                needs.put(transaction, locks);
                wanted.addAll(locks);
            }
        }
        Set<StoreLock> held = wanted.isEmpty() ? wanted : commits.lock(wanted);
        // What a lock's last holder wrote is committed by now.
        catchUp();
        beganAt = System.nanoTime();
        List<PendingTransaction<?>> ended = new ArrayList<>();
        needs.forEach((transaction, locks) -> {
            if (state != State.UNCHECKED && held.containsAll(locks) && run(transaction, held)) {
                ended.add(transaction);
            }
        });
        return ended;
    }

    private void catchUp() {
        commits.catchUp().ifPresent(stale -> {
            state = state == State.UNCHECKED || stale.isEverything() ? State.UNCHECKED : State.BEHIND;
            evict(stale);
        });
    }

    private void evict(StaleEntries stale) {
        if (stale.isEverything()) {
            records = newRecords();
        }
        records.evict(stale);
    }

    /** Begins a batch on a database that may be older. Only {@link #acceptWith} may commit it. */
    public Sql beginUnchecked() {
        commits.lockSite();
        siteLock = SiteLock.EXCLUSIVE;
        beganAt = System.nanoTime();
        catchUp();
        adoptMasterKeyAndTrail(Mark.LastEvent.NONE);
        return sql;
    }

    /** The id of the newest event in the audit trail, once a batch has begun. */
    public long lastEventId() {
        return trail.head().lastId();
    }

    /** Ends a batch that was begun unchecked, and starts a new epoch. {@code work} runs within that batch. */
    public <T> T acceptWith(Function<Store, T> work) {
        guard.accept();
        ofBatch.stale.addEverything();
        T result = work.apply(new Store() {
            @Override
            public <R> R transact(Function<Transaction, R> transaction) {
                PendingTransaction<R> pending = new PendingTransaction<>(LockPlan.SITE, transaction);
                run(pending, WHOLE_SITE);
                pending.release();
                return pending.outcome();
            }
        });
        commit();
        return result;
    }

    /** Within a batch, since two gateways may find a new database at the same moment. */
    private void adoptMasterKeyAndTrail(Mark.LastEvent marked) {
        Optional<byte[]> stored = Engine.checkValueIn(sql);
        if (stored.isPresent() && !masterKey.matches(stored.get())) {
            throw new StoreException("the database has another master key now; restart with that one");
        }
        trail.load(marked);
        if (stored.isEmpty()) {
            sql.update("INSERT INTO master_key (id, check_value) VALUES (1, ?)", (Object) masterKey.checkValue());
        }
    }

    /** Runs one transaction of a batch, and returns whether it has ended. If not, or if it fails, its writes are undone. */
    private boolean run(PendingTransaction<?> transaction, Set<StoreLock> held) {
        long writesBefore = sql.writes();
        TrailHead headBefore = trail.head();
        Effects effects = new Effects();
        ofTransaction = effects;
        sql.savepointBeforeNext();
        boolean ended = permissions.suffice(held, () -> transaction.run(records));
        ofTransaction = ofBatch;
        if (ended && transaction.hasSucceeded()) {
            ofBatch.addAll(effects);
            return true;
        }
        sql.update("ROLLBACK TO SAVEPOINT job");
        trail.rollBackTo(headBefore);
        // A failure can come between a write and its note in the caches, which the want of a lock does not.
        evict(ended && sql.writes() != writesBefore ? StaleEntries.everything() : effects.stale);
        if (!ended) {
            transaction.escalate();
        }
        return ended;
    }

    /** Returns whether anything had been written, and so was synced. */
    boolean commit() {
        try {
            if (siteLock == SiteLock.SHARED) {
                joinOrderOfCommits();
            }
            extendHints();
            Mark.LastEvent lastEvent = trail.save();
            boolean wrote = sql.writes() != syncedWrites;
            long lastKeyId = records.nextKeyId() - 1;
            if (wrote && siteLock == SiteLock.EXCLUSIVE) {
                commits.continueKeyIdsAfter(lastKeyId);
            }
            guard.commit(wrote, lastKeyId, lastEvent, ofBatch.changes, ofBatch.stale);
            if (wrote) {
                commits.publish(ofBatch.stale);
            }
            ofBatch = new Effects();
            ofTransaction = ofBatch;
            syncedWrites = sql.writes();
            return wrote;
        } catch (SQLException e) {
            throw StoreException.of(e);
        }
    }

    /** Leases were renewed while a long batch ran, so a hint that gets lost must be repeated for that much longer. */
    private void extendHints() {
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganAt);
        if (millis >= LONG_BATCH_MILLIS && !ofBatch.changedKeys.isEmpty()) {
            sql.updateEach(
                    "UPDATE message_keys SET leases_end_by = leases_end_by + ? WHERE id = ?",
                    ofBatch.changedKeys.stream()
                            .distinct()
                            .map(id -> new Object[] {millis, id})
                            .toList());
        }
    }

    /** Writes what every batch shares, while no other gateway commits. */
    private void joinOrderOfCommits() {
        if (state == State.UNCHECKED && isIdle()) {
            // The next batch checks the database with the whole site.
            return;
        }
        commits.lockCommits();
        catchUp();
        if (state != State.CURRENT) {
            guard.checkBeforeCommit();
            trail.load(highWater.file.mark().lastEvent());
        }
        if (state == State.BEHIND) {
            state = State.CURRENT;
        }
        trail.appendAll(ofBatch.deferredEvents);
        if (ofBatch.deferredTime() > records.savedTime()) {
            records.saveTime(ofBatch.deferredTime());
        }
    }

    private boolean isIdle() {
        return sql.writes() == syncedWrites && ofBatch.deferredEvents.isEmpty();
    }

    private WritableRecords newRecords() {
        return new WritableRecords(sql, masterKey, engine, new WritableRecords.Session() {
            @Override
            public Permissions permissions() {
                return permissions;
            }

            @Override
            public TrailWriter trail() {
                return trail;
            }

            @Override
            public Effects effects() {
                return ofTransaction;
            }

            @Override
            public long takeSharedKeyId() {
                return commits.takeKeyId();
            }
        });
    }

    /** Whatever is not committed is dropped. */
    @Override
    public void close() {
        try (connection) {
            commits.close();
            connection.rollback();
        } catch (SQLException e) {
            LOG.debug("The database had already gone", e);
        }
    }
}
