package org.ubipri.prisec.gateway.storage.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationVersion;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.storage.sql.StaleEntries;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.keys.spi.store.StoreLock;

/** What differs between the databases. The SQL does not. */
public interface Engine {
    /** The master key's check value, read without changing a byte. Empty for a database that has never been used. */
    Optional<byte[]> checkValue();

    /** Creates the schema if need be, and brings it up to this version. The database stays open while the result does. */
    Connection migrate(MigrationVersion target);

    /** A database that has vanished is a failure, never a reason to begin an empty one. */
    Connection connect() throws SQLException;

    /** Makes a connection that does not commit by itself the one that this gateway writes on. */
    Commits writeOn(Connection connection) throws SQLException;

    /** So that the files no longer hold what was overwritten. The connection is of no use afterwards. */
    void dropDeletedBytes(Connection connection) throws SQLException;

    /** In bytes; 0 for a database outside the data directory. */
    default long size() {
        return 0;
    }

    /** Passes what {@code news} reports to the other gateways on this database, if the transaction commits. */
    default void notifyReplicas(Sql sql, Consumer<Store.Replica> news) {}

    /** Passes what the other gateways report to the service, until the result is closed. */
    default AutoCloseable followReplicas(KeyService service, boolean ownBroker) throws SQLException {
        return () -> {};
    }

    /** The wall clock of a database that runs apart from this gateway. */
    default OptionalLong wallMillis(Sql sql) {
        return OptionalLong.empty();
    }

    /** For a transaction that has written many rows, and goes on. */
    default void correctStatistics(Sql sql) {}

    /** Whether a gateway besides this one has a writing connection open. */
    default boolean hasOtherWriters(Sql sql) {
        return false;
    }

    /** How the writing connection begins and ends a batch of transactions. Its locks last until the batch ends. */
    interface Commits {
        /** Makes a connection that does not commit by itself the one that reads beside this. Call it between batches. */
        Snapshots readOn(Connection reader) throws SQLException;

        /** Whether other gateways may write too. If not, every batch has the whole site at once. */
        default boolean isShared() {
            return false;
        }

        /** Waits a moment for the other gateways' batches to end, and returns whether they have. */
        default boolean tryLockSite() {
            return true;
        }

        /** Waits for as long as that takes. */
        default void lockSite() {}

        /** Waits some seconds for the site's holder, and returns whether there is none. It comes before {@link #lock}. */
        default boolean tryShareSite() {
            return true;
        }

        /** Waits a moment for all of them, and returns those that it has got. */
        default Set<StoreLock> lock(Set<StoreLock> wanted) {
            return wanted;
        }

        /** For a batch that shares the site. Waits until no other is committing. */
        default void lockCommits() {}

        /** What the other gateways' commits since the last call have outdated. Empty if there were none. */
        default Optional<StaleEntries> catchUp() {
            return Optional.empty();
        }

        /** For a batch that shares the site. */
        default long takeKeyId() {
            throw new UnsupportedOperationException();
        }

        /** For a batch that has the whole site, and so has numbered its keys by itself. */
        default void continueKeyIdsAfter(long lastKeyId) {}

        /** Returns once what the batch wrote and read is durable. */
        void commit(boolean wrote, StaleEntries stale) throws SQLException;

        /** The last commit is in the high-water mark, so readers may answer from it. */
        default void publish(StaleEntries stale) throws SQLException {}

        default void close() {}
    }

    /** How the reading connection gets one committed state, with every commit that has been acknowledged. */
    interface Snapshots {
        /** What the commits since the last snapshot have outdated. Empty if there were none. */
        Optional<StaleEntries> begin();

        /** Follows every {@link #begin}, also one that has failed. */
        void end() throws SQLException;

        /** Whether other gateways may write too. It can then show commits that the high-water mark lacks. */
        default boolean isShared() {
            return true;
        }

        default void close() {}
    }

    static Optional<byte[]> checkValueIn(Sql sql) {
        return sql.one("SELECT check_value FROM master_key", row -> row.bytes("check_value"));
    }

    /** The gateway's own, in lower case. An extension such as pg_stat_statements puts views beside them. */
    static List<String> tablesOf(Connection connection) {
        return new Sql(connection)
                .texts(
                        "SELECT LOWER(table_name) AS name FROM information_schema.tables WHERE table_schema = CURRENT_SCHEMA"
                                + " AND table_type = 'BASE TABLE' AND table_name <> 'flyway_schema_history' ORDER BY name");
    }

    static void runMigrations(DataSource source, MigrationVersion target) {
        try {
            Flyway.configure(Engine.class.getClassLoader())
                    .dataSource(source)
                    .target(target)
                    .ignoreMigrationPatterns(new String[0])
                    .load()
                    .migrate();
        } catch (FlywayException e) {
            throw new StoreException(
                    "the database's schema does not fit this release; if a later release has used it, run that one."
                            + " A new database must be empty, and its user must be able to create tables",
                    e);
        }
    }
}
