package org.ubipri.prisec.gateway.storage.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.keys.spi.KeyService;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * Passes the other gateways' notifications to this one's key service. When one of them goes, perhaps between a commit
 * and its hints, or when notifications may have been missed, it has the hints repeated.
 */
final class ReplicaListener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaListener.class);
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final int POLL_MILLIS = 500;

    private final Engine postgres;
    private final String self;
    private final KeyService service;
    private final boolean ownBroker;
    private final CountDownLatch closed = new CountDownLatch(1);

    private ReplicaListener(Engine postgres, String self, KeyService service, boolean ownBroker) {
        this.ownBroker = ownBroker;
        this.postgres = postgres;
        this.self = self;
        this.service = service;
    }

    /** Returns once no notification can be missed. */
    static ReplicaListener follow(Engine postgres, String self, KeyService service, boolean ownBroker)
            throws SQLException {
        ReplicaListener replicas = new ReplicaListener(postgres, self, service, ownBroker);
        Connection first = replicas.listen();
        DaemonThreads.named("prisec-replicas")
                .newThread(() -> replicas.run(first))
                .start();
        return replicas;
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private Connection listen() throws SQLException {
        Connection connection = postgres.connect();
        try (Statement statement = connection.createStatement()) {
            requireOneBroker(statement);
            List<String> channel = new Sql(connection).texts("SELECT " + ReplicaNotifications.CHANNEL);
            statement.execute("LISTEN " + channel.get(0));
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Devices on two brokers would miss each other's messages and hints. The wait lets a gateway that is stopping go. */
    private void requireOneBroker(Statement statement) throws SQLException {
        statement.execute(PostgresLocks.DETECT_DEAD_PEERS + "SET lock_timeout = '5s'");
        try {
            statement.execute(
                    "SELECT pg_advisory_lock%s(%s)".formatted(ownBroker ? "" : "_shared", PostgresLocks.BROKER));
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
        Set<Long> seen = PostgresLocks.writers(sql);
        while (closed.getCount() > 0) {
            for (PGNotification notification :
                    connection.unwrap(PGConnection.class).getNotifications(POLL_MILLIS)) {
                seen.add((long) notification.getPID());
                ReplicaNotifications.read(notification.getParameter(), self, service.replicaWatcher());
            }
            Set<Long> now = PostgresLocks.writers(sql);
            if (!now.containsAll(seen)) {
                service.catchUp();
            }
            seen = now;
        }
    }

    /** False once closed. */
    private boolean pause() {
        try {
            return !closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }
}
