package org.ubipri.prisec.gateway.storage.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.keys.spi.store.Store;

/** All that is particular to PostgreSQL, which several gateways can share. */
final class Postgres implements Engine {
    static final String PREFIX = "jdbc:postgresql:";

    /** No other name is looked up, since it may lead elsewhere by the next connection. */
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    /** One name that PostgreSQL would fold or refuse, were it not in quotes. */
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[^\",]*[\\p{Lu}\\s][^\",]*");

    /** So that lists come in H2's order, whatever the server's locale. */
    private static final String ORDER_BY_BYTES = """
            DO $$ DECLARE text_column record; BEGIN
              PERFORM pg_advisory_xact_lock(%s);
              FOR text_column IN
                SELECT attrelid::regclass AS owner, attname, format_type(atttypid, atttypmod) AS type
                FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
                WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind = 'r' AND relname NOT LIKE 'flyway%%'
                  AND atttypid = 'varchar'::regtype AND attcollation <> '"C"'::regcollation
              LOOP
                EXECUTE format('ALTER TABLE %%s ALTER %%I TYPE %%s COLLATE "C"',
                  text_column.owner, text_column.attname, text_column.type);
              END LOOP;
            END $$""".formatted(PostgresLocks.SITE);

    /** The driver's warnings quote the URL. Held here, since a logger that nobody holds forgets its level. */
    private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

    /** Tells this gateway's notifications from the others'. */
    private final String self = UUID.randomUUID().toString();

    private final PGSimpleDataSource source;

    /** For migrating, restoring and compacting, whose statements take as long as the tables are large. */
    private final PGSimpleDataSource untimed;

    /** The URL's schema, until it has been looked up. */
    private @Nullable String unquotedSchema;

    Postgres(String url) {
        DRIVER_LOG.setLevel(Level.OFF);
        source = sourceOf(url);
        untimed = sourceOf(url);
        untimed.setSocketTimeout(0);
        untimed.setTcpKeepAlive(true);
        String schema = source.getCurrentSchema();
        if (schema != null && NEEDS_QUOTES.matcher(schema).matches()) {
            unquotedSchema = schema.strip();
            source.setCurrentSchema(null);
        }
    }

    private static PGSimpleDataSource sourceOf(String url) {
        Properties given = Driver.parseURL(url, null);
        if (given == null) {
            throw new InvalidInputException("--database", "write it as jdbc:postgresql://HOST:PORT/NAME?user=USER");
        }
        PGSimpleDataSource source = new PGSimpleDataSource();
        // A URL never replaces a property that is set already, so it goes first.
        source.setUrl(url);
        Map.ofEntries(
                        Map.entry(PGProperty.LOGIN_TIMEOUT, "5"),
                        Map.entry(PGProperty.SOCKET_TIMEOUT, "60"),
                        Map.entry(PGProperty.APPLICATION_NAME, "prisec"),
                        Map.entry(PGProperty.SOCKET_FACTORY, PostgresSockets.class.getName()),
                        Map.entry(PGProperty.SSL_HOSTNAME_VERIFIER, PostgresHostCheck.class.getName()))
                .forEach((property, usual) ->
                        source.setProperty(property, given.getProperty(property.getName(), usual)));
        if (verifiesByDefault(given)) {
            source.setSslMode("verify-full");
        }
        // A standby grants locks of its own, and would answer from rights that have since been taken away.
        source.setTargetServerType("primary");
        return source;
    }

    /** By itself the driver takes any certificate, and does without TLS if the server offers none. */
    private static boolean verifiesByDefault(Properties given) {
        return !PGProperty.SSL_MODE.isPresent(given)
                && !"false".equalsIgnoreCase(given.getProperty(PGProperty.SSL.getName()))
                && !Stream.of(given.getProperty(PGProperty.PG_HOST.getName(), "localhost")
                                .split(","))
                        .allMatch(LOOPBACK.asMatchPredicate());
    }

    @Override
    public Optional<byte[]> checkValue() {
        try (Connection connection = connect()) {
            Sql sql = new Sql(connection);
            if (sql.exists("SELECT 1 WHERE to_regclass('master_key') IS NOT NULL")) {
                return Engine.checkValueIn(sql);
            }
            requireSchema(sql);
            requireUnicode(sql);
            return Optional.empty();
        } catch (SQLException e) {
            throw cannotOpen(e);
        }
    }

    private static void requireSchema(Sql sql) {
        if (sql.exists("SELECT 1 WHERE current_schema() IS NULL")) {
            throw new InvalidInputException(
                    "--database",
                    "the database has no such schema, or its user may not use it; create it, or check currentSchema in the URL");
        }
    }

    /** Only of a new site, so that one which is there already still opens. */
    private static void requireUnicode(Sql sql) {
        String encoding = sql.texts("SHOW server_encoding").get(0);
        if (!encoding.equals("UTF8")) {
            throw new InvalidInputException(
                    "--database",
                    "its encoding is " + encoding + ", which cannot hold every topic; create it with ENCODING 'UTF8'");
        }
    }

    @Override
    public Connection migrate(MigrationVersion target) {
        try {
            lookUpSchema();
            Engine.runMigrations(untimed, target);
            try (Connection connection = untimed.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute(ORDER_BY_BYTES);
            }
            return untimed.getConnection();
        } catch (SQLException e) {
            throw cannotOpen(e);
        }
    }

    @Override
    public Connection connect() throws SQLException {
        lookUpSchema();
        return source.getConnection();
    }

    /** {@code currentSchema=Prisec} means prisec if that exists, as it does to PostgreSQL, and otherwise "Prisec". */
    private synchronized void lookUpSchema() throws SQLException {
        if (unquotedSchema == null) {
            return;
        }
        try (Connection connection = source.getConnection()) {
            String name = new Sql(connection)
                    .one(
                            "SELECT nspname FROM pg_namespace WHERE nspname = lower(? COLLATE \"C\")",
                            row -> row.text("nspname"),
                            unquotedSchema)
                    .orElse(unquotedSchema);
            source.setCurrentSchema('"' + name + '"');
            untimed.setCurrentSchema('"' + name + '"');
            unquotedSchema = null;
        }
    }

    @Override
    public Commits writeOn(Connection connection) throws SQLException {
        // Each statement must see what the gateway before us committed while we waited for the lock.
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    """
                    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
                    -- A gateway that freezes or vanishes in a batch must not stop the others for long.
                    SET idle_in_transaction_session_timeout = '20s';
                    %s
                    %s
                    SELECT pg_advisory_lock_shared(%s)""".formatted(PostgresCommits.USE_INDEXES, PostgresLocks.DETECT_DEAD_PEERS, PostgresLocks.WRITER));
        }
        connection.commit();
        return new PostgresCommits(connection);
    }

    @Override
    public void dropDeletedBytes(Connection connection) throws SQLException {
        connection.setAutoCommit(true);
        try (Statement statement = connection.createStatement()) {
            // The planner's statistics hold samples of every column.
            statement.execute("VACUUM FULL ANALYZE " + String.join(", ", Engine.tablesOf(connection)));
        }
    }

    @Override
    public void notifyReplicas(Sql sql, Consumer<Store.Replica> news) {
        ReplicaNotifications notifications = new ReplicaNotifications(self);
        news.accept(notifications);
        notifications.send(sql);
    }

    @Override
    public AutoCloseable followReplicas(KeyService service, boolean ownBroker) throws SQLException {
        return ReplicaListener.follow(this, self, service, ownBroker);
    }

    @Override
    public OptionalLong wallMillis(Sql sql) {
        return OptionalLong.of(sql.number("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"));
    }

    /**
     * Autovacuum sees none of an open transaction's rows, and may record a table as empty. Every index then looks equally
     * cheap, and a lookup may read the whole of a wrong one. ANALYZE counts those rows, and its lock keeps autovacuum away.
     */
    @Override
    public void correctStatistics(Sql sql) {
        sql.texts("""
                        SELECT oid::regclass::text AS name FROM pg_class
                        WHERE relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'counters'::regclass)
                          AND relkind = 'r' AND reltuples BETWEEN 0 AND 99 AND pg_stat_get_xact_tuples_inserted(oid) >= 200""").forEach(table -> sql.update("ANALYZE (SKIP_LOCKED) " + table));
    }

    @Override
    public boolean hasOtherWriters(Sql sql) {
        return PostgresLocks.writers(sql).size() > 1;
    }

    private StoreException cannotOpen(SQLException failure) {
        return new PostgresFailures(failure, source.getSslRootCert()).explain();
    }
}
