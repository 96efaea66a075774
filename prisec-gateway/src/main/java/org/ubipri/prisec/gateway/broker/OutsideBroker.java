package org.ubipri.prisec.gateway.broker;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.LinkTopics;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.envelope.internal.Envelope;
import org.ubipri.prisec.mqtt.internal.BrokerAddress;
import org.ubipri.prisec.mqtt.internal.Connection;
import org.ubipri.prisec.mqtt.internal.Endpoint;
import org.ubipri.prisec.mqtt.internal.Line;
import org.ubipri.prisec.mqtt.internal.Login;

/** A broker that is reached as an MQTT client. It reconnects by itself; meanwhile publishing fails at once. */
public final class OutsideBroker implements Broker {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(6);
    private static final int WINDOW = 30_000;

    /** Mosquitto hangs up on a topic or filter with more, and other devices' messages share the connection. */
    private static final int MOST_SLASHES = 200;

    private final Endpoint endpoint;
    private final Line publisher;
    private final List<TapLane> lanes = new CopyOnWriteArrayList<>();
    private volatile boolean shared;
    private boolean closed;

    private OutsideBroker(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.publisher = new Line(() -> Connection.open(endpoint, arrival -> {}), connection -> {});
    }

    /**
     * Connects to {@code mqtt://host:port}, or to {@code mqtts://host:port} with the JVM's trust store.
     *
     * @throws InvalidInputException if that is not the URL's form
     * @throws PrisecException if the broker cannot be reached or refuses the login
     */
    public static OutsideBroker connect(String url) {
        return connect(BrokerAddress.parse(url), null);
    }

    public static OutsideBroker connect(BrokerAddress address, @Nullable Login login) {
        OutsideBroker broker = new OutsideBroker(new Endpoint(address, login, TIMEOUT, WINDOW));
        broker.publisher.open();
        return broker;
    }

    /** For a gateway that has replicas. Call it before the link is tapped. */
    public OutsideBroker share() {
        shared = true;
        return this;
    }

    @Override
    public boolean isShared() {
        return shared;
    }

    /** Fails as {@link #connect} would, but sooner, for a start that has yet to open anything else. */
    public static void tryOut(BrokerAddress address, @Nullable Login login) {
        Connection.open(new Endpoint(address, login, FIRST_TIMEOUT, 1), arrival -> {})
                .close();
    }

    @Override
    public CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained) {
        // A broker would answer either of these by ending the connection that all publications share.
        if (!TopicFilter.isTopic(topic) || isTooDeep(topic)) {
            return CompletableFuture.failedFuture(new InvalidInputException("topic", "it cannot be published on"));
        }
        if (payload.length > Envelope.MAX_BYTES) {
            return CompletableFuture.failedFuture(
                    new PrisecException(Reason.TOO_LARGE, "the payload is larger than the limit of 16 MiB"));
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        publisher.publish(topic, payload, retained, agreed -> {
            if (agreed) {
                done.complete(null);
            } else {
                done.completeExceptionally(new PrisecException(
                        Reason.UNREACHABLE, "the broker at " + endpoint.address() + " did not confirm a message"));
            }
        });
        return done;
    }

    @Override
    public synchronized Tap tap(TopicFilter filter, Receiver receiver) {
        if (closed) {
            throw new PrisecException(Reason.CLOSED, "the broker has been closed");
        }
        if (isTooDeep(filter.toString())) {
            throw new PrisecException(Reason.TOO_LARGE, "the filter has more than " + MOST_SLASHES + " slashes");
        }
        return laneFor(filter).tap(filter, receiver);
    }

    private static boolean isTooDeep(String topic) {
        return topic.length() > MOST_SLASHES
                && topic.chars().filter(c -> c == '/').count() > MOST_SLASHES;
    }

    private TapLane laneFor(TopicFilter filter) {
        boolean oneOfUs = shared && filter.equals(LinkTopics.EVERY_UP);
        List<TapLane> fitting = new ArrayList<>();
        for (TapLane lane : lanes) {
            if (lane.isShared() != oneOfUs) {
                continue;
            }
            if (lane.carries(filter)) {
                return lane;
            }
            if (!lane.overlaps(filter)) {
                fitting.add(lane);
            }
        }
        if (!fitting.isEmpty()) {
            return fitting.get(0);
        }
        TapLane lane = TapLane.open(endpoint, oneOfUs ? "$share/prisec/" : "");
        lanes.add(lane);
        return lane;
    }

    @Override
    public boolean isUp() {
        return publisher.current() != null && lanes.stream().allMatch(TapLane::isUp);
    }

    @Override
    public synchronized void close() {
        closed = true;
        lanes.forEach(TapLane::close);
        publisher.close();
    }
}
