package org.ubipri.prisec.gateway.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Keeps this gateway's key service abreast of the others on its PostgreSQL. It passes on their notices. When one of
 * them goes, perhaps between a commit and its hints, or when notices may have been missed, it has the hints repeated.
 */
final class Replicas implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final int ROLL_CALL_MILLIS = 500;

    private final Postgres postgres;
    private final KeyService service;
    private final boolean ownBroker;
    private final CountDownLatch closed = new CountDownLatch(1);

    private Replicas(Postgres postgres, KeyService service, boolean ownBroker) {
        this.ownBroker = ownBroker;
        this.postgres = postgres;
        this.service = service;
    }

    /** Returns once no notice can be missed. */
    static Replicas follow(Postgres postgres, KeyService service, boolean ownBroker) throws SQLException {
        Replicas replicas = new Replicas(postgres, service, ownBroker);
        Connection first = replicas.listen();
        DaemonThreads.named("prisec-replicas")
                .newThread(() -> replicas.run(first))
                .start();
        return replicas;
    }

    /** The server's process ids of the gateways' writing connections. */
    static Set<Long> present(Sql sql) {
        return new HashSet<>(sql.list(
                "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = " + Postgres.SITE_OID
                        + " AND objid = " + Postgres.PRESENT
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
                row -> row.number("pid")));
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private Connection listen() throws SQLException {
        Connection connection = postgres.connect();
        try (Statement statement = connection.createStatement()) {
            requireOneBroker(statement);
            statement.execute("LISTEN "
                    + new Sql(connection)
                            .one("SELECT " + Notices.CHANNEL + " AS name", row -> row.text("name"))
                            .orElseThrow());
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Devices on two brokers would miss each other's messages and hints. The wait lets a gateway that is stopping go. */
    private void requireOneBroker(Statement statement) throws SQLException {
        statement.execute(Postgres.NOTICE_DEAD_PEERS + "SET lock_timeout = '5s'");
        try {
            statement.execute("SELECT pg_advisory_lock%s(%s, %d)"
                    .formatted(ownBroker ? "" : "_shared", Postgres.SITE, Postgres.BROKER));
        } catch (SQLException e) {
            if (LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                throw new StoreException(
                        "another gateway is using this database, and with an embedded broker their devices would miss"
                                + " each other's messages; stop that one, or give both the same --broker",
                        e);
            }
            throw e;
        }
    }

    private void run(Connection first) {
        @Nullable Connection opened = first;
        do {
            try (Connection connection = opened == null ? listen() : opened) {
                if (opened == null) {
                    service.catchUp();
                }
                follow(connection);
            } catch (SQLException | RuntimeException e) {
                LOG.debug("The other gateways cannot be heard for now", e);
                service.clearCaches();
            }
            opened = null;
        } while (pause());
    }

    private void follow(Connection connection) throws SQLException {
        Sql sql = new Sql(connection);
        Set<Long> seen = present(sql);
        while (closed.getCount() > 0) {
            for (PGNotification notice : connection.unwrap(PGConnection.class).getNotifications(ROLL_CALL_MILLIS)) {
                seen.add((long) notice.getPID());
                Notices.read(notice.getParameter(), postgres.self, service.replicaWatcher());
            }
            Set<Long> now = present(sql);
            if (!now.containsAll(seen)) {
                service.catchUp();
            }
            seen = now;
        }
    }

    /** False once closed. */
    private boolean pause() {
        try {
            return !closed.await(ROLL_CALL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }
}
