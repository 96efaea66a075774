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
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.mqtt.internal.BrokerSession;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Connection.Arrival;
import org.ubipri.prisec.mqtt.internal.Line;

/**
 * One connection's worth of taps, whose filters are equal or share no topic. Where filters overlap, one broker sends a
 * message once and another once for each, and MQTT 3.1.1 does not say which filter a copy is for. {@link TapLanes} adds
 * and removes taps one at a time.
 */
final class TapLane {
    private static final Logger LOG = LoggerFactory.getLogger(TapLane.class);

    private final Dialer dialer;
    private final String session;
    private final String group;
    private final Line line;
    private final OverflowProbe probe;
    private final Map<TopicFilter, List<LaneTap>> taps = new ConcurrentHashMap<>();
    /** Reasons to think that the session has a subscription that no tap stands for, which a new filter might overlap. */
    private final AtomicInteger doubts = new AtomicInteger();

    private volatile @Nullable Connection subscribed;
    /** The session is new, and has yet to get all its subscriptions back. */
    private volatile boolean incomplete;

    private TapLane(Dialer dialer, String session, String group) {
        this.dialer = dialer;
        this.session = session;
        this.group = group;
        this.line = new Line(this::dial, this::resubscribe);
        this.probe = new OverflowProbe(session, line);
    }

    /** {@code group} goes before each filter: nothing, or the name of a shared subscription. */
    static TapLane open(Dialer dialer, String group) {
        TapLane lane = new TapLane(dialer, BrokerSession.randomId("prisec-q"), group);
        lane.line.open();
        return lane;
    }

    /** One of an earlier start. Its messages come as soon as it connects, so all its taps are added first. */
    static TapLane earlier(Dialer dialer, String session) {
        TapLane lane = new TapLane(dialer, session, "");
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

    boolean carries(TopicFilter filter) {
        return taps.containsKey(filter);
    }

    boolean hasRoomFor(TopicFilter filter) {
        return doubts.get() == 0 && taps.keySet().stream().noneMatch(filter::overlaps);
    }

    boolean isEmpty() {
        return taps.isEmpty();
    }

    void add(LaneTap tap) {
        taps.computeIfAbsent(tap.filter(), unused -> new CopyOnWriteArrayList<>())
                .add(tap);
    }

    void subscribe(TopicFilter filter) {
        Connection connection = line.current();
        if (connection == null) {
            throw new PrisecException(Reason.UNREACHABLE, "the broker is away; try again shortly");
        }
        connection.subscribeAndWait(group + filter);
    }

    void remove(LaneTap tap) {
        List<LaneTap> sharing = taps.get(tap.filter());
        if (sharing != null && sharing.remove(tap) && sharing.isEmpty()) {
            taps.remove(tap.filter());
            doubts.incrementAndGet();
            Connection connection = line.current();
            if (connection != null) {
                connection.unsubscribe(group + tap.filter(), agreed -> doubts.addAndGet(agreed ? -1 : 0));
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
            for (TopicFilter filter : taps.keySet()) {
                connection.subscribeAndWait(group + filter);
                // Its last tap may have gone just before.
                doubts.addAndGet(carries(filter) ? 0 : 1);
            }
            incomplete = false;
            subscribed = connection;
        } catch (PrisecException e) {
            LOG.warn("{}", e.getMessage());
            connection.close();
        }
    }

    /** The acknowledgement comes last, so that a session keeps the message until every receiver has dealt with it. */
    private void receive(Arrival arrival) throws InterruptedException {
        if (dialer.mayDrop()) {
            probe.arrived();
            if (arrival.skipped() > 0) {
                LOG.warn(
                        "The broker dropped {} messages for CoAP observers; raise its limit on queued messages",
                        arrival.skipped());
                eachTap(LaneTap::missed);
            }
        }
        taps.forEach((filter, sharing) -> {
            if (filter.matches(arrival.topic())) {
                sharing.forEach(tap -> tap.receive(arrival));
            }
        });
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        arrival.acknowledge().run();
    }

    private void eachTap(Consumer<LaneTap> action) {
        taps.values().forEach(sharing -> sharing.forEach(action));
    }
}
