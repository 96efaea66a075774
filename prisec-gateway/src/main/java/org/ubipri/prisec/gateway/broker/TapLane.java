package org.ubipri.prisec.gateway.broker;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Connection.Arrival;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * One connection's worth of taps, whose filters are equal or share no topic. Where filters overlap, one broker sends a
 * message once and another once for each, and MQTT 3.1.1 does not say which filter a copy is for. Only a gateway with
 * one connection lets them overlap, and its readers drop the copies.
 */
final class TapLane {
    private static final Logger LOG = LoggerFactory.getLogger(TapLane.class);

    private final Dialer dialer;
    private final String session;
    private final ReconnectingConnection line;
    private final OverflowProbe probe;
    private final Map<String, List<LaneTap>> taps = new ConcurrentHashMap<>();
    /** Reasons to think that the session has a subscription that no tap stands for, which a new filter might overlap. */
    private final AtomicInteger doubts = new AtomicInteger();

    private volatile @Nullable Connection subscribed;
    /** The session is new, and has yet to get all its subscriptions back. */
    private volatile boolean incomplete;

    private TapLane(Dialer dialer, String session) {
        this.dialer = dialer;
        this.session = session;
        this.line = new ReconnectingConnection(this::dial, this::resubscribe);
        this.probe = new OverflowProbe(session, line);
    }

    static TapLane open(Dialer dialer) {
        TapLane lane = new TapLane(dialer, BrokerSession.randomId("prisec-q"));
        lane.line.open();
        return lane;
    }

    /** One of an earlier start. Its messages come as soon as it connects, so all its taps are added first. */
    static TapLane earlier(Dialer dialer, String session) {
        TapLane lane = new TapLane(dialer, session);
        lane.doubts.incrementAndGet();
        return lane;
    }

    void connectOrKeepTrying() {
        try {
            line.open();
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
            line.openInBackground();
        }
    }

    String session() {
        return session;
    }

    ReconnectingConnection line() {
        return line;
    }

    boolean carries(String subscription) {
        return taps.containsKey(subscription);
    }

    boolean hasRoomFor(TopicFilter filter) {
        return doubts.get() == 0
                && taps.values().stream().flatMap(List::stream).noneMatch(tap -> filter.overlaps(tap.filter()));
    }

    boolean isEmpty() {
        return taps.isEmpty();
    }

    synchronized void add(LaneTap tap) {
        taps.computeIfAbsent(tap.subscription(), unused -> new CopyOnWriteArrayList<>())
                .add(tap);
    }

    void subscribe(LaneTap tap) {
        Connection connection = line.current();
        if (connection == null) {
            PrisecException trouble = line.trouble();
            throw trouble != null
                    ? trouble
                    : new PrisecException(Reason.UNREACHABLE, "the broker is away; try again shortly");
        }
        connection.subscribeAndWait(tap.subscription());
    }

    /** For a tap of an earlier start, for which this lane has kept nothing. A failure is made up for on reconnecting. */
    void subscribeAfterGap(LaneTap tap) {
        tap.missed();
        try {
            subscribe(tap);
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
        }
    }

    synchronized void remove(LaneTap tap) {
        List<LaneTap> sharing = taps.get(tap.subscription());
        if (sharing != null && sharing.remove(tap) && sharing.isEmpty()) {
            taps.remove(tap.subscription());
            doubts.incrementAndGet();
            Connection connection = line.current();
            if (connection != null) {
                connection.unsubscribe(tap.subscription(), agreed -> doubts.addAndGet(agreed ? -1 : 0));
            }
        }
    }

    boolean isUp() {
        Connection connection = subscribed;
        return connection != null && connection.isOpen();
    }

    void close() {
        line.close();
    }

    private Connection dial() {
        eachTap(LaneTap::forget);
        return dialer.dial(session, dialer.bounded(this::receive));
    }

    private void resubscribe(Connection connection) {
        if (!connection.resumed() || incomplete) {
            incomplete = true;
            eachTap(LaneTap::missed);
        }
        try {
            for (String subscription : taps.keySet()) {
                resubscribe(connection, subscription);
                // Its last tap may have gone just before.
                doubts.addAndGet(carries(subscription) ? 0 : 1);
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
            taps.getOrDefault(subscription, List.of()).forEach(LaneTap::missed);
        }
    }

    /** The acknowledgement comes last, so that a session keeps the message until every receiver has dealt with it. */
    private void receive(Arrival arrival) throws InterruptedException {
        if (dialer.echoes()) {
            probe.arrived();
        }
        if (dialer.mayDrop()) {
            if (arrival.skipped() > 0) {
                LOG.warn(
                        "The broker dropped {} messages for CoAP observers; raise its limit on queued messages",
                        arrival.skipped());
                eachTap(LaneTap::missed);
            }
        }
        for (List<LaneTap> sharing : taps.values()) {
            for (LaneTap tap : sharing) {
                if (!tap.filter().matches(arrival.topic())) {
                    break;
                }
                tap.receive(arrival);
            }
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        arrival.acknowledge().run();
    }

    private void eachTap(Consumer<LaneTap> action) {
        taps.values().forEach(sharing -> sharing.forEach(action));
    }
}
