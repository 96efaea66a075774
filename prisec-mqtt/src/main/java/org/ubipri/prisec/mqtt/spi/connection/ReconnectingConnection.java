package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;

/** Keeps a connection up by dialling a new one whenever the last has ended. Thread-safe. */
public final class ReconnectingConnection {
    private static final Logger LOG = Logger.getLogger(ReconnectingConnection.class.getName());
    private static final long SHORTEST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 2000;
    private static final long PAUSE_AFTER_REFUSAL_MILLIS = 10_000;
    private static final Set<Reason> REFUSALS = EnumSet.of(
            Reason.LOGIN_REFUSED,
            Reason.DENIED,
            Reason.NO_CHANNEL,
            Reason.NO_SUITE,
            Reason.NOT_RETAINABLE,
            Reason.BROKER_REFUSED,
            Reason.TAKEN_OVER);

    private final Supplier<Connection> dial;
    private final Consumer<Connection> connected;
    private final ConnectionMonitor watch;
    private volatile @Nullable Connection current;
    private @Nullable Thread dialler;
    private boolean started;
    private boolean outdated;
    private boolean closed;

    /** {@code dial} blocks and may throw. {@code connected} hears of each connection once it is {@link #current}. */
    public ReconnectingConnection(Supplier<Connection> dial, Consumer<Connection> connected) {
        this(dial, connected, () -> {});
    }

    /** {@code takenOver} hears that another client has the same client id, at most once a minute. It must not block. */
    public ReconnectingConnection(Supplier<Connection> dial, Consumer<Connection> connected, Runnable takenOver) {
        this.watch = new ConnectionMonitor(takenOver);
        this.dial = dial;
        this.connected = connected;
    }

    /** Makes the first connection on this thread. If that throws, no other is tried. */
    public void open() {
        adopt(dial.get(), 0);
    }

    /** Starts dialling, unless the line has been opened. Never blocks. */
    public synchronized void openInBackground() {
        if (!started) {
            redial(0);
        }
    }

    /** Dials anew, with no pause, and closes the present connection once that has worked. Never blocks. */
    public synchronized void replace() {
        outdated = true;
        if (started && dialler == null) {
            redial(0);
        }
        notifyAll();
    }

    /** Whether it takes an operator to mend it. */
    public static boolean isRefusal(RuntimeException failure) {
        return failure instanceof PrisecException known && REFUSALS.contains(known.reason());
    }

    /** Null while there is no connection. */
    public @Nullable Connection current() {
        Connection connection = current;
        return connection != null && connection.isOpen() ? connection : null;
    }

    /** What the broker has last said against the line, while that keeps it from working. */
    public @Nullable PrisecException trouble() {
        return watch.trouble();
    }

    /** Fails at once while there is no connection. */
    public void publish(String topic, byte[] payload, boolean retained, Connection.Completion completion) {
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

    /** {@code goodbye} ends the last connection, if there has been one. */
    public void close(Consumer<Connection> goodbye) {
        Connection last;
        synchronized (this) {
            closed = true;
            last = current;
            if (dialler != null) {
                dialler.interrupt();
            }
        }
        if (last != null) {
            goodbye.accept(last);
        }
    }

    private synchronized void redial(long pauseMillis) {
        started = true;
        if (!closed) {
            dialler = Threads.start("prisec-mqtt-dial", () -> dialUntilConnected(pauseMillis));
        }
    }

    private void dialUntilConnected(long firstPauseMillis) {
        long pause = firstPauseMillis;
        while (waitAbout(pause)) {
            try {
                adopt(dial.get(), pause);
                return;
            } catch (RuntimeException e) {
                LOG.log(Level.FINE, "could not connect", e);
                if (e instanceof PrisecException known) {
                    watch.failed(known);
                }
                pause = longer(pause, isRefusal(e) ? PAUSE_AFTER_REFUSAL_MILLIS : LONGEST_PAUSE_MILLIS);
            }
        }
    }

    /** Jittered, so that a broker's clients do not all come back at once. False once the line is closed. */
    private synchronized boolean waitAbout(long millis) {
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
            dialler = null;
        }
        if (previous != null && previous.isOpen()) {
            previous.close();
        }
        if (!wanted) {
            connection.close();
            return;
        }
        watch.connected();
        connected.accept(connection);
        long since = System.nanoTime();
        connection.whenEnded(() -> {
            // One that ends at once counts as a failure, or two processes with one session name would spin.
            boolean lasted = NANOSECONDS.toMillis(System.nanoTime() - since) > LONGEST_PAUSE_MILLIS;
            watch.ended(connection);
            redialAfter(
                    connection, lasted || connection.endedOverRequest() ? 0 : longer(lastPause, LONGEST_PAUSE_MILLIS));
        });
        synchronized (this) {
            if (outdated) {
                redialAfter(connection, 0);
            }
        }
    }

    /** Unless its successor is there or on its way. */
    @SuppressWarnings("ReferenceEquality")
    private synchronized void redialAfter(Connection connection, long pauseMillis) {
        if (current == connection && dialler == null) {
            redial(pauseMillis);
        }
    }

    private static long longer(long pause, long limit) {
        return Math.min(Math.max(2 * pause, SHORTEST_PAUSE_MILLIS), limit);
    }
}
