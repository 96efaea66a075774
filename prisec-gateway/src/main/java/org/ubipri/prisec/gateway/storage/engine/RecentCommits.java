package org.ubipri.prisec.gateway.storage.engine;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.storage.sql.Counters;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;

/** The list by which the connections to a shared database learn which of their cache entries are outdated. */
final class RecentCommits {
    /** A connection that has missed more begins its caches anew. */
    static final int KEPT = 1024;

    private static final int PRUNED_AT_ONCE = 128;
    private static final long UNKNOWN = -1;

    private final Sql sql;
    private long generation = UNKNOWN;

    RecentCommits(Sql sql) {
        this.sql = sql;
    }

    /** What the commits since the last call have outdated. Empty if there were none. */
    Optional<StaleEntries> catchUp() {
        long seen = generation;
        generation = Counters.GENERATION.get(sql);
        if (generation == seen) {
            return Optional.empty();
        }
        List<String> commits = seen == UNKNOWN
                ? List.of()
                : sql.texts(
                        "SELECT stale FROM recent_commits WHERE generation > ? AND generation <= ?", seen, generation);
        if (commits.size() != generation - seen) {
            return Optional.of(StaleEntries.everything());
        }
        StaleEntries stale = new StaleEntries();
        commits.forEach(commit -> stale.addAll(StaleEntries.decode(commit)));
        return Optional.of(stale);
    }

    /** For a connection that has caught up, while no other can commit. */
    void add(StaleEntries stale) {
        Counters.GENERATION.set(sql, ++generation);
        sql.update(
                "INSERT INTO recent_commits (generation, stale) VALUES (?, ?)"
                        + " ON CONFLICT (generation) DO UPDATE SET stale = EXCLUDED.stale",
                generation,
                stale.encode());
        if (generation % PRUNED_AT_ONCE == 0) {
            sql.update("DELETE FROM recent_commits WHERE generation <= ?", generation - KEPT);
        }
    }
}
