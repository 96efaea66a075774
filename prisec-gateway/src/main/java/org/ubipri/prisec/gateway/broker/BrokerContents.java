package org.ubipri.prisec.gateway.broker;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.retained.RetainedStore;
import org.ubipri.prisec.gateway.broker.retained.RetainedValue;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What the embedded broker keeps for devices, as an administrator sees it. Thread-safe. */
public final class BrokerContents {
    private final RetainedStore store;
    private final RetainedTopics retained;
    private final Sessions sessions;

    BrokerContents(RetainedStore store, RetainedTopics retained, Sessions sessions) {
        this.store = store;
        this.retained = retained;
        this.sessions = sessions;
    }

    /** Lazily, in the order of their topics and beginning after the topic {@code after}. */
    public Stream<RetainedValue> retained(TopicFilter filter, String after) {
        return store.under(filter, after).filter(value -> !value.hasExpired());
    }

    /** Returns how many it cleared, once that is on disk. A value that is stored meanwhile stays. */
    public long clear(Stream<RetainedValue> values) {
        long version = store.version();
        return orUnavailable(() -> retained.clear(values.filter(value -> value.version() <= version)));
    }

    /** In no order. */
    public List<StoredSession> sessions() {
        return sessions.stored();
    }

    /** Returns whether there was such a session. Its messages go with it, and its client is disconnected. */
    public boolean endSession(String device, String clientId) {
        return orUnavailable(() -> sessions.end(ArtemisNames.clientId(device, clientId)));
    }

    private static <T> T orUnavailable(Callable<T> change) {
        try {
            return change.call();
        } catch (Exception e) {
            throw new PrisecException(Reason.UNREACHABLE, "the broker could not store the change; look at its disk", e);
        }
    }
}
