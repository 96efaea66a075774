package org.ubipri.prisec.gateway.broker.client;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.BurstDetector;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.DropDetector;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.WatchedReceiver;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * One MQTT connection and the subscribers on it, whose filters are equal or share no topic. Where filters overlap, one
 * broker sends a message once and another once for each filter, and MQTT 3.1.1 does not say which filter a copy is for.
 * Only a gateway with one connection lets them overlap, and its readers drop the copies.
 */
final class SubscriberConnection {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriberConnection.class);

    private final Connector connector;
    private final String session;
    private final ReconnectingConnection mqtt;
    private final BurstDetector bursts = new BurstDetector(this::probeForDrops);
    private final DropDetector drops = new DropDetector(this::reportDrops);
    private final Map<String, List<LocalSubscriber>> subscribers = new ConcurrentHashMap<>();
    /** Reasons to think that the session has a filter that no subscriber has, which a new filter might overlap. */
    private final AtomicInteger possibleStaleFilters = new AtomicInteger();

    private volatile @Nullable Connection subscribed;
    /** The session is new, and has yet to get all its subscriptions back. */
    private volatile boolean incomplete;

    private SubscriberConnection(Connector connector, String session) {
        this.connector = connector;
        this.session = session;
        this.mqtt = new ReconnectingConnection(this::connect, this::resubscribe);
    }

    static SubscriberConnection open(Connector connector) {
        SubscriberConnection created = new SubscriberConnection(connector, BrokerSession.randomId("prisec-q"));
        created.mqtt.open();
        return created;
    }

    /** One of an earlier start. Its messages come as soon as it connects, so all its subscribers are added first. */
    static SubscriberConnection resumed(Connector connector, String session) {
        SubscriberConnection created = new SubscriberConnection(connector, session);
        created.possibleStaleFilters.incrementAndGet();
        return created;
    }

    void connectOrKeepTrying() {
        try {
            mqtt.open();
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
            mqtt.openInBackground();
        }
    }

    String session() {
        return session;
    }

    ReconnectingConnection mqtt() {
        return mqtt;
    }

    boolean carries(String subscription) {
        return subscribers.containsKey(subscription);
    }

    boolean hasRoomFor(TopicFilter filter) {
        return possibleStaleFilters.get() == 0
                && subscribers.values().stream()
                        .flatMap(List::stream)
                        .noneMatch(subscriber -> filter.overlaps(subscriber.filter()));
    }

    boolean isEmpty() {
        return subscribers.isEmpty();
    }

    synchronized void add(LocalSubscriber subscriber) {
        subscribers
                .computeIfAbsent(subscriber.subscription(), unused -> new CopyOnWriteArrayList<>())
                .add(subscriber);
    }

    void subscribe(LocalSubscriber subscriber) {
        Connection connection = mqtt.current();
        if (connection == null) {
            PrisecException refusal = mqtt.lastRefusal();
            throw refusal != null
                    ? refusal
                    : new PrisecException(Reason.UNREACHABLE, "the broker is away; try again shortly");
        }
        connection.subscribeAndWait(subscriber.subscription());
    }

    /**
     * For a subscriber of an earlier start, for which this connection has kept nothing. A failure is made up for on
     * reconnecting.
     */
    void subscribeAfterGap(LocalSubscriber subscriber) {
        subscriber.missed();
        try {
            subscribe(subscriber);
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
        }
    }

    synchronized void remove(LocalSubscriber subscriber) {
        List<LocalSubscriber> sharing = subscribers.get(subscriber.subscription());
        if (sharing != null && sharing.remove(subscriber) && sharing.isEmpty()) {
            subscribers.remove(subscriber.subscription());
            possibleStaleFilters.incrementAndGet();
            Connection connection = mqtt.current();
            if (connection != null) {
                connection.unsubscribe(
                        subscriber.subscription(), agreed -> possibleStaleFilters.addAndGet(agreed ? -1 : 0));
            }
        }
    }

    boolean isUp() {
        Connection connection = subscribed;
        return connection != null && connection.isOpen();
    }

    void close() {
        mqtt.close();
        drops.close();
    }

    private Connection connect() {
        forEachSubscriber(LocalSubscriber::forget);
        return connector.connect(
                session, connector.mayDrop() ? new WatchedReceiver(this::receive, drops) : this::receive);
    }

    private void resubscribe(Connection connection) {
        if (!connection.resumed() || incomplete) {
            incomplete = true;
            forEachSubscriber(LocalSubscriber::missed);
        }
        try {
            for (String subscription : subscribers.keySet()) {
                resubscribe(connection, subscription);
                // Its last subscriber may have gone just before.
                possibleStaleFilters.addAndGet(carries(subscription) ? 0 : 1);
            }
            incomplete = false;
            subscribed = connection;
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
            connection.close();
        }
    }

    /** One observer's refused filter must not stop the others'. The gateway is of no use without its own. */
    private void resubscribe(Connection connection, String subscription) {
        try {
            connection.subscribeAndWait(subscription);
        } catch (PrisecException e) {
            if (!connection.isOpen()
                    || e.reason() == Reason.UNREACHABLE
                    || subscription.endsWith(LinkTopics.EVERY_UP.toString())) {
                throw e;
            }
            LOG.warn("{}", e.getMessage());
            subscribers.getOrDefault(subscription, List.of()).forEach(LocalSubscriber::missed);
        }
    }

    /** The acknowledgement comes last, so that a session keeps the message until every receiver has dealt with it. */
    private void receive(Arrival arrival) throws InterruptedException {
        if (connector.echoes()) {
            bursts.onDelivery();
        }
        for (List<LocalSubscriber> sharing : subscribers.values()) {
            for (LocalSubscriber subscriber : sharing) {
                if (!subscriber.filter().matches(arrival.topic())) {
                    break;
                }
                subscriber.receive(arrival);
            }
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        arrival.acknowledge().run();
    }

    private void reportDrops(OptionalLong count) {
        LOG.warn(
                "The broker dropped {} messages for CoAP observers; raise its limit on queued messages",
                count.isPresent() ? count.getAsLong() : "some");
        forEachSubscriber(LocalSubscriber::missed);
    }

    /**
     * Makes the broker show that it has dropped messages from a full queue. That shows only in the packet id of the next
     * message, which may be long in coming. So when a burst has ended, this sends an empty message to its own connection.
     */
    private void probeForDrops() {
        Connection connection = mqtt.current();
        if (connection != null) {
            String topic = BrokerProbe.OWN_TOPICS + session;
            connection.subscribe(topic, agreed -> {
                if (agreed) {
                    connection.publish(topic, new byte[0], false, taken -> {});
                }
            });
        }
    }

    private void forEachSubscriber(Consumer<LocalSubscriber> action) {
        subscribers.values().forEach(sharing -> sharing.forEach(action));
    }
}
