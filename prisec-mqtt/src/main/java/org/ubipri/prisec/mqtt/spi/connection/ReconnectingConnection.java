package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** Keeps a connection up by opening a new one whenever the last has ended. Thread-safe. */
public final class ReconnectingConnection {
    private static final Logger LOG = Logger.getLogger(ReconnectingConnection.class.getName());
    private static final long SHORTEST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 2000;
    private static final long PAUSE_AFTER_REFUSAL_MILLIS = 10_000;

    private final Supplier<Connection> connector;
    private final Consumer<Connection> connected;
    private final ConnectionMonitor monitor;
    private volatile @Nullable Connection current;
    private @Nullable Thread connecting;
    private boolean started;
    private boolean outdated;
    private boolean closed;

    /** {@code connector} blocks and may throw. {@code connected} hears of each connection once it is {@link #current}. */
    public ReconnectingConnection(Supplier<Connection> connector, Consumer<Connection> connected) {
        this(connector, connected, () -> {});
    }

    /** {@code takenOver} hears that another client has the same client id, at most once a minute. It must not block. */
    public ReconnectingConnection(Supplier<Connection> connector, Consumer<Connection> connected, Runnable takenOver) {
        this.monitor = new ConnectionMonitor(takenOver);
        this.connector = connector;
        this.connected = connected;
    }

    /**
     * Makes a connection that is of no use without one subscription. Some brokers refuse that by hanging up, which takes
     * a few connections to tell from bad luck.
     */
    public static Connection openSubscribed(Supplier<Connection> connector, String filter) {
        for (int tries = 1; ; tries++) {
            Connection connection = connector.get();
            try {
                connection.subscribeAndWait(filter);
                return connection;
            } catch (PrisecException e) {
                connection.close();
                if (tries == HangUpTracker.HANG_UPS
                        || e.reason() != Reason.UNREACHABLE
                        || !connection.wasEndedByPeer()) {
                    throw e;
                }
            }
        }
    }

    /** Makes the first connection on this thread. If that throws, no other is tried. */
    public void open() {
        adopt(connector.get(), 0);
    }

    /** Starts connecting, unless that has begun already. Never blocks. */
    public synchronized void openInBackground() {
        if (!started) {
            reconnect(0);
        }
    }

    /** Connects anew, with no pause, and closes the present connection once that has worked. Never blocks. */
    public synchronized void replace() {
        outdated = true;
        if (started && connecting == null) {
            reconnect(0);
        }
        notifyAll();
    }

    /** Null while there is no connection. */
    public @Nullable Connection current() {
        Connection connection = current;
        return connection != null && connection.isOpen() ? connection : null;
    }

    /** What the broker last refused the connection for, while that keeps it from working. */
    public @Nullable PrisecException lastRefusal() {
        return monitor.lastRefusal();
    }

    /** Fails at once while there is no connection. */
    public void publish(String topic, byte[] payload, boolean retained, Completion completion) {
        Connection connection = current;
        if (connection == null) {
            completion.completed(false);
        } else {
            connection.publish(topic, payload, retained, completion);
        }
    }

    public void close() {
        close(Connection::close);
    }

    /** {@code disconnect} ends the last connection, if there has been one. */
    public void close(Consumer<Connection> disconnect) {
        Connection last;
        synchronized (this) {
            closed = true;
            last = current;
            if (connecting != null) {
                connecting.interrupt();
            }
        }
        if (last != null) {
            disconnect.accept(last);
        }
    }

    private synchronized void reconnect(long pauseMillis) {
        started = true;
        if (!closed) {
            connecting = Threads.start("prisec-mqtt-connect", () -> retryUntilConnected(pauseMillis));
        }
    }

    private void retryUntilConnected(long firstPauseMillis) {
        long pause = firstPauseMillis;
        while (waitWithJitter(pause)) {
            try {
                adopt(connector.get(), pause);
                return;
            } catch (RuntimeException e) {
                LOG.log(Level.FINE, "could not connect", e);
                if (e instanceof PrisecException known) {
                    monitor.failed(known);
                }
                pause = longer(
                        pause, ConnectFailures.isPermanent(e) ? PAUSE_AFTER_REFUSAL_MILLIS : LONGEST_PAUSE_MILLIS);
            }
        }
    }

    /** Jittered, so that a broker's clients do not all come back at once. False once this is closed. */
    private synchronized boolean waitWithJitter(long millis) {
        long pause = MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
        long end = System.nanoTime() + pause;
        try {
            while (!outdated && end - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            return false;
        }
        outdated = false;
        return !closed;
    }

    private void adopt(Connection connection, long lastPause) {
        boolean wanted;
        Connection previous;
        synchronized (this) {
            started = true;
            wanted = !closed;
            previous = current;
            current = connection;
            connecting = null;
        }
        if (previous != null && previous.isOpen()) {
            previous.close();
        }
        if (!wanted) {
            connection.close();
            return;
        }
        monitor.connected();
        connected.accept(connection);
        long since = System.nanoTime();
        connection.whenEnded(() -> {
            // One that ends at once counts as a failure, or two processes with one session name would spin.
            boolean lasted = NANOSECONDS.toMillis(System.nanoTime() - since) > LONGEST_PAUSE_MILLIS;
            monitor.ended(connection);
            reconnectAfter(
                    connection, lasted || connection.endedOverRequest() ? 0 : longer(lastPause, LONGEST_PAUSE_MILLIS));
        });
        synchronized (this) {
            if (outdated) {
                reconnectAfter(connection, 0);
            }
        }
    }

    /** Unless its successor is there or on its way. */
    @SuppressWarnings("ReferenceEquality")
    private synchronized void reconnectAfter(Connection connection, long pauseMillis) {
        if (current == connection && connecting == null) {
            reconnect(pauseMillis);
        }
    }

    private static long longer(long pause, long limit) {
        return Math.min(Math.max(2 * pause, SHORTEST_PAUSE_MILLIS), limit);
    }
}
