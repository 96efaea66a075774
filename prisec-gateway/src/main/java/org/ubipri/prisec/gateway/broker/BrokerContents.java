package org.ubipri.prisec.gateway.broker;

import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The retained values and sessions of the embedded broker, for an administrator to list and delete. Thread-safe. */
public interface BrokerContents {
    /** Lazily, in the order of their topics and beginning after the topic {@code after}. */
    Stream<RetainedValue> retained(TopicFilter filter, String after);

    /** Returns how many it cleared, once that is on disk. A value that is stored meanwhile stays. */
    long clear(Stream<RetainedValue> values);

    /** In no order. */
    List<StoredSession> sessions();

    /** Returns whether there was such a session. Its messages go with it, and its client is disconnected. */
    boolean endSession(String device, String clientId);
}
