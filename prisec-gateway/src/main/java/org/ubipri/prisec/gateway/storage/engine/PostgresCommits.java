package org.ubipri.prisec.gateway.storage.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/**
 * The batches of one gateway among several. Locks are taken in one order, so that no two wait for each other: the site,
 * its parts by their numbers, and last that of commits.
 */
final class PostgresCommits implements Engine.Commits {
    static final String USE_INDEXES = """
            -- A plan made for a small table would go on scanning it, however far it grows.
            SET enable_seqscan = off;
            -- Or the cost that this adds to a scan which cannot be avoided would have each one compiled.
            SET jit = off;""";

    private static final String LOCK_NOT_AVAILABLE = "55P03";

    /** Well within the socket's timeout. */
    private static final int SHARE_SITE_MILLIS = 5000;

    private static final String PARTS = """
            SELECT CASE WHEN shared THEN pg_%1$sadvisory_xact_lock_shared(%2$s::int, number)
                        ELSE pg_%1$sadvisory_xact_lock(%2$s::int, number) END AS got
            FROM unnest(?::int[], ?::boolean[]) AS wanted (number, shared)""";

    private static final String LOCK_PARTS = PARTS.formatted("", PostgresLocks.SITE_OID);
    private static final String TRY_PARTS = PARTS.formatted("try_", PostgresLocks.SITE_OID);

    private static final Comparator<StoreLock> ORDER =
            Comparator.comparingInt(PostgresLocks::numberOf).thenComparing(StoreLock::shared);

    private final Connection connection;
    private final Sql sql;
    private final RecentCommits recent;
    private final LockTimeout forSite = new LockTimeout();
    private final LockTimeout forParts = new LockTimeout();

    PostgresCommits(Connection connection) {
        this.connection = connection;
        this.sql = new Sql(connection);
        this.recent = new RecentCommits(sql);
    }

    @Override
    public Engine.Snapshots readOn(Connection reader) throws SQLException {
        reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        reader.setReadOnly(true);
        new Sql(reader).update(USE_INDEXES);
        reader.commit();
        RecentCommits seen = new RecentCommits(new Sql(reader));
        return new Engine.Snapshots() {
            @Override
            public Optional<StaleEntries> begin() {
                return seen.catchUp();
            }

            @Override
            public void end() throws SQLException {
                reader.rollback();
            }
        };
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public boolean tryLockSite() {
        return forSite.attempt(millis -> within(millis, "SELECT pg_advisory_xact_lock(" + PostgresLocks.SITE + ")"));
    }

    @Override
    public void lockSite() {
        sql.exists("SELECT pg_advisory_xact_lock(" + PostgresLocks.SITE + ")");
    }

    @Override
    public boolean tryShareSite() {
        return within(SHARE_SITE_MILLIS, "SELECT pg_advisory_xact_lock_shared(" + PostgresLocks.SITE + ")");
    }

    /** It waits its turn first, since a lock that was only ever tried could be lost to busier gateways for ever. */
    @Override
    public Set<StoreLock> lock(Set<StoreLock> wanted) {
        List<StoreLock> ordered = wanted.stream().sorted(ORDER).toList();
        int[] numbers = ordered.stream().mapToInt(PostgresLocks::numberOf).toArray();
        Boolean[] shared = ordered.stream().map(StoreLock::shared).toArray(Boolean[]::new);
        if (forParts.attempt(millis -> within(millis, LOCK_PARTS, numbers, shared))) {
            return wanted;
        }
        List<Boolean> got = sql.list(TRY_PARTS, row -> row.flag("got"), numbers, shared);
        return IntStream.range(0, ordered.size())
                .filter(got::get)
                .mapToObj(ordered::get)
                .collect(Collectors.toSet());
    }

    @Override
    public void lockCommits() {
        sql.exists("SELECT pg_advisory_xact_lock(" + PostgresLocks.COMMIT + ")");
    }

    @Override
    public Optional<StaleEntries> catchUp() {
        return recent.catchUp();
    }

    @Override
    public long takeKeyId() {
        return sql.number("SELECT nextval('key_ids')");
    }

    @Override
    public void continueKeyIdsAfter(long lastKeyId) {
        sql.number("SELECT setval('key_ids', ?)", lastKeyId);
    }

    @Override
    public void commit(boolean wrote, StaleEntries stale) throws SQLException {
        if (wrote) {
            recent.add(stale);
        }
        connection.commit();
    }

    /** Returns whether the statement got its locks in time. If not, it holds none of them. */
    private boolean within(int millis, String locking, Object... values) {
        try (PreparedStatement statement = connection.prepareStatement("SAVEPOINT locking; SET LOCAL lock_timeout = '"
                + millis + "'; " + locking + "; SET LOCAL lock_timeout TO DEFAULT; RELEASE locking")) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            statement.execute();
            return true;
        } catch (SQLException e) {
            if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                throw StoreException.of(e);
            }
            sql.update("ROLLBACK TO locking; RELEASE locking");
            return false;
        }
    }
}
