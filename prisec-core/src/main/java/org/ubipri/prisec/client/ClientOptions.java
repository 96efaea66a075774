package org.ubipri.prisec.client;

import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.util.SteadyClock;

/** Settings of a client on any transport. Immutable: each {@code with} method returns a changed copy. */
public final class ClientOptions {
    private final Duration timeout;
    private final Consumer<Rejection> rejections;
    private final BiConsumer<Message, Throwable> handlerFailures;
    private final LongSupplier clock;
    private final IntSupplier battery;

    private ClientOptions(
            Duration timeout,
            Consumer<Rejection> rejections,
            BiConsumer<Message, Throwable> handlerFailures,
            LongSupplier clock,
            IntSupplier battery) {
        this.timeout = timeout;
        this.rejections = rejections;
        this.handlerFailures = handlerFailures;
        this.clock = clock;
        this.battery = battery;
    }

    /** Waits 8 seconds, logs every rejection but a duplicate as a warning, and reports no battery. */
    public static ClientOptions defaults() {
        SteadyClock clock = new SteadyClock();
        return new ClientOptions(
                Duration.ofSeconds(8), new RejectionLog(clock), (message, failure) -> {}, clock, () -> -1);
    }

    /** How long to wait for a connection or a key before a call fails. A transfer that is moving may take longer. */
    public ClientOptions withTimeout(Duration newTimeout) {
        if (newTimeout.toMillis() < 1) {
            throw new InvalidInputException("timeout", "it must be at least a millisecond");
        }
        return new ClientOptions(newTimeout, rejections, handlerFailures, clock, battery);
    }

    /** Who is told of each rejected message, gap and refused subscription, on the thread of the handlers. */
    public ClientOptions withRejections(Consumer<Rejection> listener) {
        return new ClientOptions(timeout, listener, handlerFailures, clock, battery);
    }

    /**
     * Who is given what a handler throws, with the message that it was handling. The log never has the exception's own
     * message, which may quote the payload.
     */
    public ClientOptions withHandlerFailures(BiConsumer<Message, Throwable> listener) {
        return new ClientOptions(timeout, rejections, listener, clock, battery);
    }

    /**
     * The clock that leases end by: milliseconds from any start, never going back, and running through sleep. On
     * Android pass {@code SystemClock::elapsedRealtime}.
     */
    public ClientOptions withClock(LongSupplier elapsedMillis) {
        return new ClientOptions(timeout, rejections, handlerFailures, elapsedMillis, battery);
    }

    /** The battery's charge from 0 to 100, or anything else when unknown. A low one selects suites for energy. */
    public ClientOptions withBattery(IntSupplier percent) {
        return new ClientOptions(timeout, rejections, handlerFailures, clock, percent);
    }

    public Duration timeout() {
        return timeout;
    }

    public Consumer<Rejection> rejections() {
        return rejections;
    }

    public BiConsumer<Message, Throwable> handlerFailures() {
        return handlerFailures;
    }

    public LongSupplier clock() {
        return clock;
    }

    public IntSupplier battery() {
        return battery;
    }
}
