package org.ubipri.prisec.gateway.broker.embedded;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.BrokerContents;
import org.ubipri.prisec.gateway.broker.RetainedValue;
import org.ubipri.prisec.gateway.broker.StoredSession;
import org.ubipri.prisec.gateway.broker.artemis.ArtemisNames;
import org.ubipri.prisec.gateway.broker.queues.BrokerSessions;
import org.ubipri.prisec.gateway.broker.retained.RetainedStore;
import org.ubipri.prisec.gateway.broker.retained.RetainedTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** Lists and deletes what one run of the embedded broker stores. */
record EmbeddedContents(RetainedStore store, RetainedTopics topics, BrokerSessions mqttSessions)
        implements BrokerContents {
    @Override
    public Stream<RetainedValue> retained(TopicFilter filter, String after) {
        return store.under(filter, after).filter(value -> !value.hasExpired());
    }

    @Override
    public long clear(Stream<RetainedValue> values) {
        long version = store.version();
        return orUnavailable(() -> topics.clear(values.filter(value -> value.version() <= version)));
    }

    @Override
    public List<StoredSession> sessions() {
        return mqttSessions.stored();
    }

    @Override
    public boolean endSession(String device, String clientId) {
        return orUnavailable(() -> mqttSessions.end(ArtemisNames.clientId(device, clientId)));
    }

    private static <T> T orUnavailable(Callable<T> change) {
        try {
            return change.call();
        } catch (Exception e) {
            throw new PrisecException(Reason.UNREACHABLE, "the broker could not store the change; look at its disk", e);
        }
    }
}
