package org.ubipri.prisec.mqtt.spi.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.mqtt.spi.connection.ConnectFailures;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.Threads;
import org.ubipri.prisec.mqtt.spi.options.Will;

/**
 * Keeps a will on a client's only connection. Its key comes over that connection, so it is sealed on a thread of its
 * own, and the connection is then made anew.
 */
final class SingleConnectionWill {
    private static final Logger LOG = Logger.getLogger(PrisecClient.class.getName());
    private static final long RETRY_SECONDS = 5;

    private final GatewayLink link;
    private final ReconnectingConnection connection;
    private final Will clear;
    private final ScheduledExecutorService sealer = Threads.timer("prisec-mqtt-will");
    private final AtomicBoolean due = new AtomicBoolean();
    private final CountDownLatch firstTry = new CountDownLatch(1);
    private volatile @Nullable Will sealed;
    private volatile @Nullable PrisecException failure;
    private volatile boolean given;
    private volatile boolean closed;
    private boolean warned;

    SingleConnectionWill(GatewayLink link, ReconnectingConnection connection, Will clear) {
        this.link = link;
        this.connection = connection;
        this.clear = clear;
    }

    void open() {
        seal();
        try {
            if (firstTry.await(2L * link.endpoint.timeoutMillis(), MILLISECONDS) && failure == null) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        PrisecException known = failure;
        throw known != null
                ? link.explainWillFailure(known)
                : new PrisecException(
                        Reason.UNREACHABLE, "the broker at " + link.endpoint.address() + " did not take the will");
    }

    Connection connect(Function<@Nullable Will, Connection> logIn) {
        Will will = sealed;
        try {
            Connection opened = logIn.apply(will);
            given = will != null;
            return opened;
        } catch (PrisecException e) {
            failure = e;
            firstTry.countDown();
            throw e;
        }
    }

    void connected() {
        if (given) {
            link.watcher.willRegistered();
            firstTry.countDown();
        }
    }

    void close() {
        closed = true;
    }

    private void seal() {
        byte[] envelope = link.inbox().sealWill(clear.topic(), clear.payload(), () -> sealAgainIn(0));
        link.checkCarries(clear.topic());
        sealed = new Will(link.prefix + clear.topic(), envelope);
        connection.replace();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it does nothing once closed
    private void sealAgainIn(long seconds) {
        due.set(true);
        sealer.schedule(this::sealIfDue, seconds, SECONDS);
    }

    private void sealIfDue() {
        try {
            if (!closed && due.getAndSet(false)) {
                seal();
                warned = false;
            }
        } catch (PrisecException e) {
            if (!warned && ConnectFailures.isPermanent(e)) {
                warned = true;
                LOG.warning("the will cannot be sealed again until this is fixed: " + e.getMessage());
            }
            sealAgainIn(RETRY_SECONDS);
        }
    }
}
