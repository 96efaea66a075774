package org.ubipri.prisec.gateway.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/** What differs between the databases. The SQL does not. */
sealed interface Engine permits H2, Postgres {
    /** The URL is never quoted, since it may hold a password. Null means H2 in the data directory. */
    static Engine of(DataDirectory data, @Nullable String url) {
        if (url == null) {
            return H2.in(data);
        } else if (url.startsWith(H2.PREFIX)) {
            return H2.at(url);
        } else if (url.startsWith(Postgres.PREFIX)) {
            return new Postgres(url);
        }
        throw new InvalidInputException(
                "--database",
                "give a URL that starts with " + H2.PREFIX + "file: or, as jdbc:postgresql://HOST/NAME?user=USER, with "
                        + Postgres.PREFIX);
    }

    /** What tells the master key, read without changing a byte. Empty for a database that has never been used. */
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
    long size();

    /** How the writing connection begins and ends a batch of transactions. */
    interface Commits {
        /** Waits until no other gateway is in a batch, and returns whether one has written since our last. */
        boolean begin();

        /** Returns once what the batch wrote and read is durable. */
        void commit(boolean wrote) throws SQLException;

        void close();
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
