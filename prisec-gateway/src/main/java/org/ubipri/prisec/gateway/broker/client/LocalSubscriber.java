package org.ubipri.prisec.gateway.broker.client;

import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * One receiver in the gateway, with its filter. It skips the retained messages that the broker repeats for a later
 * subscriber to the same filter.
 */
final class LocalSubscriber {
    private static final Logger LOG = LoggerFactory.getLogger(LocalSubscriber.class);
    /** Past this many topics a retained message may reach the receiver twice, which is better than unbounded memory. */
    private static final int MAX_TOPICS = 65_536;

    private final String group;
    private final TopicFilter filter;
    private final Broker.Receiver receiver;
    private final boolean onlyRetained;
    private final Set<String> upToDate = new HashSet<>();

    /** {@code group} goes before the filter: nothing, or the name of a shared subscription. */
    LocalSubscriber(String group, TopicFilter filter, Broker.Receiver receiver) {
        this(group, filter, receiver, false);
    }

    private LocalSubscriber(String group, TopicFilter filter, Broker.Receiver receiver, boolean onlyRetained) {
        this.group = group;
        this.filter = filter;
        this.receiver = receiver;
        this.onlyRetained = onlyRetained;
    }

    static LocalSubscriber ofRetained(TopicFilter filter, Broker.Receiver receiver) {
        return new LocalSubscriber("", filter, receiver, true);
    }

    /** The filter as the broker is given it. */
    String subscription() {
        return group + filter;
    }

    TopicFilter filter() {
        return filter;
    }

    void receive(Arrival arrival) {
        if (onlyRetained ? !arrival.retained() : !firstOn(arrival.topic()) && arrival.retained()) {
            return;
        }
        try {
            receiver.receive(arrival.topic(), arrival.payload());
        } catch (RuntimeException e) {
            LOG.error("A message on {} could not be handled", Text.quote(arrival.topic()), e);
            missed();
        }
    }

    void missed() {
        receiver.missed();
    }

    /** Retained messages may have changed while the connection was down. */
    synchronized void forget() {
        upToDate.clear();
    }

    private synchronized boolean firstOn(String topic) {
        if (upToDate.size() == MAX_TOPICS) {
            upToDate.clear();
        }
        return upToDate.add(topic);
    }
}
