package org.ubipri.prisec.client;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.internal.SteadyClock;

/** Settings of a client on any transport. Immutable: each {@code with} method returns a changed copy. */
public final class ClientOptions {
    private final Duration timeout;
    private final Consumer<Rejection> rejections;
    private final LongSupplier clock;
    private final IntSupplier battery;

    private ClientOptions(Duration timeout, Consumer<Rejection> rejections, LongSupplier clock, IntSupplier battery) {
        this.timeout = timeout;
        this.rejections = rejections;
        this.clock = clock;
        this.battery = battery;
    }

    /** Waits 8 seconds, logs refused subscriptions as warnings and rejected messages at level FINE, and reports no battery. */
    public static ClientOptions defaults() {
        Logger log = Logger.getLogger(PrisecClient.class.getName());
        return new ClientOptions(
                Duration.ofSeconds(8),
                rejection -> log.log(
                        rejection.isOfSubscription() || rejection.reason() == Reason.MISSED
                                ? Level.WARNING
                                : Level.FINE,
                        "{0}",
                        rejection),
                new SteadyClock(),
                () -> -1);
    }

    /** How long to wait for a connection or a key before a call fails. A transfer that is moving may take longer. */
    public ClientOptions withTimeout(Duration newTimeout) {
        if (newTimeout.toMillis() < 1) {
            throw new InvalidInputException("timeout", "it must be at least a millisecond");
        }
        return new ClientOptions(newTimeout, rejections, clock, battery);
    }

    /** Who is told of each rejected message and refused subscription, in order with the messages. */
    public ClientOptions withRejections(Consumer<Rejection> listener) {
        return new ClientOptions(timeout, listener, clock, battery);
    }

    /**
     * The clock that leases end by: milliseconds from any start, never going back, and running through sleep. On
     * Android pass {@code SystemClock::elapsedRealtime}.
     */
    public ClientOptions withClock(LongSupplier elapsedMillis) {
        return new ClientOptions(timeout, rejections, elapsedMillis, battery);
    }

    /** The battery's charge from 0 to 100, or anything else when unknown. A low one selects suites for energy. */
    public ClientOptions withBattery(IntSupplier percent) {
        return new ClientOptions(timeout, rejections, clock, percent);
    }

    public Duration timeout() {
        return timeout;
    }

    public Consumer<Rejection> rejections() {
        return rejections;
    }

    public LongSupplier clock() {
        return clock;
    }

    public IntSupplier battery() {
        return battery;
    }
}
