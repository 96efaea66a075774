package org.ubipri.prisec.gateway.broker;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.internal.Text;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Connection.Arrival;
import org.ubipri.prisec.mqtt.internal.Endpoint;
import org.ubipri.prisec.mqtt.internal.Line;

/**
 * One connection's worth of taps, whose filters are equal or share no topic. Where filters overlap, one broker sends a
 * message once and another once for each, and MQTT 3.1.1 does not say which filter a copy is for.
 */
final class TapLane {
    private static final Logger LOG = LoggerFactory.getLogger(TapLane.class);

    private final Endpoint endpoint;
    private final String group;
    private final Line line;
    private final Map<TopicFilter, List<LaneTap>> taps = new ConcurrentHashMap<>();
    private volatile @Nullable Connection subscribed;

    private TapLane(Endpoint endpoint, String group) {
        this.group = group;
        this.endpoint = endpoint;
        this.line = new Line(() -> Connection.open(endpoint, this::receive), this::resubscribe);
    }

    /** {@code group} goes before each filter: nothing, or the name of a shared subscription. */
    static TapLane open(Endpoint endpoint, String group) {
        TapLane lane = new TapLane(endpoint, group);
        lane.line.open();
        return lane;
    }

    boolean isShared() {
        return !group.isEmpty();
    }

    boolean carries(TopicFilter filter) {
        return taps.containsKey(filter);
    }

    boolean overlaps(TopicFilter filter) {
        return taps.keySet().stream().anyMatch(filter::overlaps);
    }

    /** Subscribes even to a filter that is in place, since that is how the broker is asked for retained messages. */
    Broker.Tap tap(TopicFilter filter, Broker.Receiver receiver) {
        LaneTap tap = new LaneTap(filter, receiver);
        synchronized (this) {
            taps.computeIfAbsent(filter, unused -> new CopyOnWriteArrayList<>()).add(tap);
        }
        try {
            Connection connection = line.current();
            if (connection == null) {
                throw new PrisecException(
                        Reason.UNREACHABLE, "the broker at " + endpoint.address() + " is away; try again shortly");
            }
            connection.subscribeAndWait(group + filter);
            return tap;
        } catch (PrisecException e) {
            tap.close();
            throw e;
        }
    }

    boolean isUp() {
        Connection connection = subscribed;
        return connection != null && connection.isOpen();
    }

    void close() {
        line.close();
    }

    private void resubscribe(Connection connection) {
        taps.values().forEach(sharing -> sharing.forEach(LaneTap::forget));
        try {
            for (TopicFilter filter : taps.keySet()) {
                connection.subscribeAndWait(group + filter);
            }
            subscribed = connection;
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
            connection.close();
        }
    }

    private void receive(Arrival arrival) {
        arrival.acknowledge().run();
        taps.forEach((filter, sharing) -> {
            if (filter.matches(arrival.topic())) {
                sharing.forEach(tap -> tap.receive(arrival));
            }
        });
    }

    private synchronized void remove(LaneTap tap) {
        List<LaneTap> sharing = taps.get(tap.filter);
        if (sharing != null && sharing.remove(tap) && sharing.isEmpty()) {
            Connection connection = line.current();
            if (connection != null) {
                connection.unsubscribe(group + tap.filter, agreed -> {});
            }
            taps.remove(tap.filter);
        }
    }

    private final class LaneTap implements Broker.Tap {
        /** Past this many topics a retained message may reach a tap twice, which is better than unbounded memory. */
        private static final int MOST_TOPICS = 65_536;

        private final TopicFilter filter;
        private final Broker.Receiver receiver;
        private final Set<String> upToDate = new HashSet<>();

        LaneTap(TopicFilter filter, Broker.Receiver receiver) {
            this.filter = filter;
            this.receiver = receiver;
        }

        void receive(Arrival arrival) {
            if (!firstOn(arrival.topic()) && arrival.retained()) {
                return;
            }
            try {
                receiver.receive(arrival.topic(), arrival.payload());
            } catch (RuntimeException e) {
                LOG.error("A message on {} could not be handled", Text.quote(arrival.topic()), e);
            }
        }

        private synchronized boolean firstOn(String topic) {
            if (upToDate.size() == MOST_TOPICS) {
                upToDate.clear();
            }
            return upToDate.add(topic);
        }

        /** Retained messages may have changed while the connection was down. */
        synchronized void forget() {
            upToDate.clear();
        }

        @Override
        public void close() {
            remove(this);
        }
    }
}
