package org.ubipri.prisec.spring.internal.client;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.client.PrisecClient;
import org.ubipri.prisec.client.Subscription;
import org.ubipri.prisec.client.spi.ThreadedClient;
import org.ubipri.prisec.spring.internal.Measurements;
import org.ubipri.prisec.spring.internal.Retry;

/**
 * Keeps trying to make the library's client, which from then on reconnects by itself. Until then each call fails at once,
 * with the cause of the last attempt's failure.
 */
public final class BackgroundClient implements PrisecClient {
    private final Measurements measurements;
    private final Retry connecting;
    private volatile @Nullable PrisecClient connected;
    private volatile boolean closed;

    private BackgroundClient(Supplier<PrisecClient> connector, Measurements measurements) {
        this.measurements = measurements;
        this.connecting = new Retry("connect", () -> adopt(connector.get()));
    }

    /** Waits for the first attempt, but no longer than {@code patience}. */
    public static PrisecClient start(Supplier<PrisecClient> connector, Duration patience, Measurements measurements) {
        BackgroundClient client = new BackgroundClient(connector, measurements);
        client.connecting.start(patience);
        return client;
    }

    /** Whether {@link #faultOf} can know anything of this client. */
    public static boolean tellsFaults(PrisecClient client) {
        return client instanceof BackgroundClient || client instanceof ThreadedClient;
    }

    /** What is known to keep a client from the gateway. It may be one that the application has made. */
    public static Optional<PrisecException> faultOf(PrisecClient client) {
        if (client instanceof BackgroundClient background) {
            PrisecClient current = background.connected;
            return current == null ? Optional.of(background.whyUnconnected()) : faultOf(current);
        }
        return client instanceof ThreadedClient threaded ? Optional.ofNullable(threaded.fault()) : Optional.empty();
    }

    @Override
    public void publish(String topic, byte[] payload) {
        publishAsync(topic, payload).await();
    }

    @Override
    public void publishRetained(String topic, byte[] payload) {
        publishRetainedAsync(topic, payload).await();
    }

    @Override
    public Delivery publishAsync(String topic, byte[] payload) {
        return timed(client -> client.publishAsync(topic, payload));
    }

    @Override
    public Delivery publishRetainedAsync(String topic, byte[] payload) {
        return timed(client -> client.publishRetainedAsync(topic, payload));
    }

    @Override
    public Subscription subscribe(String filter, Consumer<Message> handler) {
        PrisecClient client = connected;
        if (client == null) {
            throw whyUnconnected();
        }
        return client.subscribe(filter, handler);
    }

    @Override
    public void close() {
        connecting.cancel();
        PrisecClient last;
        synchronized (this) {
            closed = true;
            last = connected;
            connected = null;
        }
        if (last != null) {
            last.close();
        }
    }

    private synchronized void adopt(PrisecClient client) {
        if (closed) {
            client.close();
        } else {
            connected = client;
        }
    }

    private Delivery timed(Function<PrisecClient, Delivery> publish) {
        long start = System.nanoTime();
        PrisecClient client = connected;
        Delivery delivery = client == null ? new FailedDelivery(whyUnconnected()) : publish.apply(client);
        delivery.whenDone(
                () -> measurements.published(Measurements.SUCCESS, System.nanoTime() - start),
                failure -> measurements.published(failure.reason().name(), System.nanoTime() - start));
        return delivery;
    }

    /** Made anew, so that its stack trace is the caller's. */
    private PrisecException whyUnconnected() {
        if (closed) {
            return new PrisecException(Reason.CLOSED, Reason.CLOSED.explanation());
        }
        PrisecException last = connecting.failure();
        return new PrisecException(last.reason(), String.valueOf(last.getMessage()));
    }
}
