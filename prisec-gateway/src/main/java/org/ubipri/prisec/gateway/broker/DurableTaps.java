package org.ubipri.prisec.gateway.broker;

import java.util.function.Consumer;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Taps in persistent sessions, so that the broker keeps each message until its receivers have returned, also while the
 * gateway is down. Where it has not, they hear {@link Broker.Receiver#missed}. Thread-safe.
 */
public final class DurableTaps implements AutoCloseable {
    /** Closing it ends its subscription for good. */
    public interface Tap extends Broker.Tap {
        /** What to store for {@link #resume}. */
        String session();
    }

    private final TapLanes lanes;
    private final Consumer<TopicFilter> check;
    private final RefusalLog refusals = new RefusalLog();

    DurableTaps(Dialer dialer) {
        this(new DialledLanes(dialer), filter -> {});
    }

    /** {@code check} throws for a filter that the broker cannot serve. */
    DurableTaps(TapLanes lanes, Consumer<TopicFilter> check) {
        this.lanes = lanes;
        this.check = check;
    }

    /** As {@link Broker#tap}, but the receiver may block. It is interrupted if the connection ends meanwhile. */
    public Tap tap(TopicFilter filter, Broker.Receiver receiver) {
        try {
            check.accept(filter);
            return lanes.tap(new LaneTap("", filter, receiver));
        } catch (PrisecException e) {
            throw refusals.note(e);
        }
    }

    /** Takes up a tap of an earlier start. It gets the retained messages again, after what was kept for it. */
    public Tap resume(String session, TopicFilter filter, Broker.Receiver receiver) {
        return lanes.resume(session, new LaneTap("", filter, receiver));
    }

    /** Call it once, after every {@link #resume} and before any {@link #tap}. */
    public void connect() {
        lanes.connectResumed();
    }

    /** The broker goes on collecting for the taps that are open. */
    @Override
    public void close() {
        lanes.close();
    }
}
