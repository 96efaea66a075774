package org.ubipri.prisec.gateway.storage.rollback;

import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.engine.Engine;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.keys.spi.store.Event;

/**
 * Detects a database that has been rolled back, by comparing it with the high-water mark. The mark is saved after a
 * commit and before anybody hears of it: so it covers all that was acknowledged, and a crash in between only leaves the
 * database ahead. It also covers the other gateways' commits that this one has answered from.
 */
public final class RollbackGuard {
    /** Random ids stay within what any JSON reader holds exactly. */
    private static final long IDS = 1L << 53;

    private final Sql sql;
    private final Engine.Commits commits;
    private final HighWaterMark highWater;
    private final long session = randomId();
    private Commit latest = Commit.NONE;
    private long epoch;
    private long lastDeviceNumber;
    private boolean accepted;

    /** How far a database has come, as one connection sees it. */
    private record Progress(Commit latest, long epoch, long lastDeviceNumber, boolean holdsMark, boolean isKnownOlder) {
        /** {@code marked} must have been read before the connection's view was taken. */
        static Progress read(Sql sql, Commit marked) {
            Map<Counters, Long> counters = Counters.all(sql);
            Map<Long, Long> found = lastCommits(
                    sql, "session_id = ? OR number = (SELECT MAX(number) FROM last_commits)", marked.session());
            return new Progress(
                    found.entrySet().stream()
                            .max(Map.Entry.comparingByValue())
                            .map(last -> new Commit(last.getKey(), last.getValue()))
                            .orElse(Commit.NONE),
                    counters.getOrDefault(Counters.EPOCH, 0L),
                    counters.getOrDefault(Counters.DEVICE_NUMBER, 0L),
                    marked.isIn(found),
                    RollbackGuard.isKnownOlder(counters));
        }
    }

    public RollbackGuard(Sql sql, Engine.Commits commits, HighWaterMark highWater) {
        this.sql = sql;
        this.commits = commits;
        this.highWater = highWater;
    }

    public static Map<Long, Long> lastCommits(Sql sql) {
        return lastCommits(sql, "1 = 1");
    }

    /** Also ends a refusal that some gateway has asked of the others. */
    public static void beginEpoch(Sql sql) {
        Counters.EPOCH.set(sql, randomId());
    }

    public static boolean isKnownOlder(Map<Counters, Long> counters) {
        Long older = counters.get(Counters.OLDER_EPOCH);
        return older != null && older.equals(counters.get(Counters.EPOCH));
    }

    /**
     * For a connection that only reads, before it answers from new commits. Returns whether the database holds
     * {@code marked}, which was the mark before its snapshot began. If so, the mark now covers the snapshot.
     */
    public static boolean covers(Sql sql, HighWaterMark highWater, Mark marked) {
        Progress seen = Progress.read(sql, marked.commit());
        if (!seen.holdsMark() || seen.isKnownOlder()) {
            return false;
        }
        if (seen.latest().number() > highWater.file.mark().commit().number()) {
            highWater.file.raise(new Mark(
                    seen.latest(),
                    seen.epoch(),
                    Counters.lastKeyId(sql),
                    seen.lastDeviceNumber(),
                    Mark.LastEvent.NONE));
        }
        return true;
    }

    /**
     * Call it with the whole site: in the first batch, and whenever another gateway has written. Throws if the database
     * is older.
     */
    public void check() throws SQLException {
        Mark mark = highWater.file.mark();
        Progress seen = catchUp(mark);
        if (!seen.holdsMark()) {
            boolean sameEpoch = epoch != 0 && epoch == mark.epoch();
            // The others may never have seen what is lost. A stray data directory must not stop them, though.
            if (sameEpoch && !seen.isKnownOlder()) {
                Counters.OLDER_EPOCH.set(sql, epoch);
                commits.commit(true, StaleEntries.everything());
            }
            throw highWater.behind(sameEpoch);
        } else if (seen.isKnownOlder()) {
            throw highWater.behindAnotherGateway();
        } else if (epoch == 0) {
            beginEpoch(sql);
            epoch = Counters.EPOCH.get(sql);
        }
    }

    /** As {@link #check}, for a batch that is about to commit, and so must write nothing if it fails. */
    public void checkBeforeCommit() {
        Progress seen = catchUp(highWater.file.mark());
        if (!seen.holdsMark() || seen.isKnownOlder()) {
            throw new StoreException("the database has lost commits");
        }
    }

    /** Goes on from the database as it is, whatever the mark says. */
    public void accept() {
        beginEpoch(sql);
        catchUp(highWater.file.mark());
        accepted = true;
    }

    /** Returns once the batch and the mark are both durable. {@code changes} are those that it made to the site. */
    public void commit(boolean wrote, long lastKeyId, Mark.LastEvent lastEvent, List<Event> changes, StaleEntries stale)
            throws SQLException {
        if (wrote) {
            latest = new Commit(session, latest.number() + 1);
            sql.upsert(
                    "UPDATE last_commits SET number = ? WHERE session_id = ?",
                    "INSERT INTO last_commits (number, session_id) VALUES (?, ?)",
                    latest.number(),
                    session);
        }
        if (!changes.isEmpty()) {
            lastDeviceNumber = Counters.DEVICE_NUMBER.get(sql);
        }
        commits.commit(wrote, stale);
        if (!changes.isEmpty()) {
            highWater.changes.append(latest, changes);
        }
        Mark reached = new Mark(latest, epoch, lastKeyId, lastDeviceNumber, lastEvent);
        if (accepted) {
            highWater.file.save(reached);
        } else {
            highWater.file.raise(reached);
        }
    }

    private Progress catchUp(Mark mark) {
        Progress seen = Progress.read(sql, mark.commit());
        latest = seen.latest();
        epoch = seen.epoch();
        lastDeviceNumber = seen.lastDeviceNumber();
        return seen;
    }

    private static Map<Long, Long> lastCommits(Sql sql, String condition, Object... values) {
        return sql.map(
                "SELECT session_id, number FROM last_commits WHERE " + condition,
                row -> row.number("session_id"),
                row -> row.number("number"),
                values);
    }

    private static long randomId() {
        return new SecureRandom().nextLong(1, IDS);
    }
}
