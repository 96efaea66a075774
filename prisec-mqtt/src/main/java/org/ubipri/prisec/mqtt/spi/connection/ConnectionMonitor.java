package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.internal.codec.ReasonCode;

/** Keeps and logs why one client's connections end or fail, and notices when another client takes them over. Thread-safe. */
final class ConnectionMonitor {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());

    /** Two clients with one id disconnect each other sooner than this. */
    private static final long SHORT_LIFE_NANOS = SECONDS.toNanos(5);

    /** More than it takes to find a refused request. */
    private static final int SHORT_LIVES = 4;

    private static final long REPEAT_NANOS = MINUTES.toNanos(1);

    private final Runnable takenOver;
    private @Nullable PrisecException lastRefusal;
    private @Nullable String logged;
    private long loggedAt;
    private long connectedAt;
    private boolean connected;
    private int shortLives;

    ConnectionMonitor(Runnable takenOver) {
        this.takenOver = takenOver;
    }

    /** A takeover goes on counting until a connection has lasted. */
    synchronized @Nullable PrisecException lastRefusal() {
        boolean contested = lastRefusal != null && lastRefusal.reason() == Reason.TAKEN_OVER && !hasLasted();
        return !connected || contested ? lastRefusal : null;
    }

    synchronized void connected() {
        connected = true;
        connectedAt = System.nanoTime();
    }

    synchronized void failed(PrisecException failure) {
        shortLives = 0;
        lastRefusal = failure;
        // A refused login and a will that cannot be sealed have their own reports.
        if (failure.reason() == Reason.BROKER_REFUSED || failure.reason() == Reason.TAKEN_OVER) {
            log(Level.WARNING, failure);
        }
    }

    void ended(Connection connection) {
        if (noteEnd(connection)) {
            takenOver.run();
        }
    }

    /** Returns whether a takeover has just been logged. */
    private synchronized boolean noteEnd(Connection connection) {
        connected = false;
        PrisecException cause = connection.disconnectReason();
        shortLives = cause == null && connection.wasEndedByPeer() && !hasLasted() ? shortLives + 1 : 0;
        if (shortLives >= SHORT_LIVES) {
            cause = new PrisecException(
                    Reason.TAKEN_OVER,
                    "the broker at " + connection.address() + " keeps ending new connections, as it does when another"
                            + " client has the same client id; " + ReasonCode.SESSION_TAKEN_OVER.advice);
        }
        lastRefusal = connection.endedOverRequest() ? null : cause;
        if (cause == null) {
            return false;
        }
        return log(cause.reason() == Reason.UNREACHABLE ? Level.INFO : Level.WARNING, cause)
                && cause.reason() == Reason.TAKEN_OVER;
    }

    private boolean hasLasted() {
        return System.nanoTime() - connectedAt > SHORT_LIFE_NANOS;
    }

    private boolean log(Level level, PrisecException cause) {
        String text = String.valueOf(cause.getMessage());
        if (text.equals(logged) && System.nanoTime() - loggedAt < REPEAT_NANOS) {
            return false;
        }
        logged = text;
        loggedAt = System.nanoTime();
        LOG.log(level, text);
        return true;
    }
}
