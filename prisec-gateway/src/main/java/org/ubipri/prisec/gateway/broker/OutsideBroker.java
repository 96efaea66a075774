package org.ubipri.prisec.gateway.broker;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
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
    static final int MOST_SLASHES = 200;

    private final Endpoint endpoint;
    private final Line publisher;
    private final TapLanes taps;
    // Requests and replies have connections of their own, so that a busy topic delays no key.
    private final Line linkPublisher;
    private final TapLanes linkTaps;
    private final RetainedLookup retained;
    private volatile boolean shared;

    private OutsideBroker(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.publisher = new Line(() -> Connection.open(endpoint, arrival -> {}), connection -> {});
        this.linkPublisher = new Line(() -> Connection.open(endpoint, arrival -> {}), connection -> {});
        this.taps = new TapLanes((session, receiver) -> Connection.open(endpoint, receiver));
        this.linkTaps = new TapLanes(new LinkDialer(endpoint));
        this.retained = new RetainedLookup(endpoint);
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
        try {
            broker.publisher.open();
            broker.linkPublisher.open();
        } catch (PrisecException e) {
            broker.close();
            throw e;
        }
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
        if (!isPublishable(topic)) {
            return CompletableFuture.failedFuture(new InvalidInputException("topic", "it cannot be published on"));
        }
        if (payload.length > Envelope.MAX_BYTES) {
            return CompletableFuture.failedFuture(
                    new PrisecException(Reason.TOO_LARGE, "the payload is larger than the limit of 16 MiB"));
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        Line line = LinkTopics.ALL.matches(topic) ? linkPublisher : publisher;
        line.publish(topic, payload, retained, new Connection.Completion() {
            @Override
            public void completed(boolean agreed) {
                if (agreed) {
                    done.complete(null);
                } else {
                    done.completeExceptionally(new PrisecException(
                            Reason.UNREACHABLE, "the broker at " + endpoint.address() + " did not confirm a message"));
                }
            }

            @Override
            public void refused(PrisecException failure) {
                done.completeExceptionally(failure);
            }
        });
        return done;
    }

    @Override
    public Tap tap(TopicFilter filter, Receiver receiver) {
        return filter.equals(LinkTopics.EVERY_UP)
                ? linkTaps.tap(shared ? "$share/prisec/" : "", filter, receiver)
                : taps.tap("", filter, receiver);
    }

    @Override
    public DurableTaps durableTaps() {
        return new DurableTaps(SessionDialer.ofOutside(endpoint));
    }

    @Override
    public byte[] retainedHead(String topic) {
        if (!isPublishable(topic)) {
            throw new InvalidInputException("topic", "it cannot be published on");
        }
        return retained.head(topic);
    }

    private static boolean isPublishable(String topic) {
        return TopicFilter.isTopic(topic) && !isTooDeep(topic);
    }

    Endpoint endpoint() {
        return endpoint;
    }

    static boolean isTooDeep(String topic) {
        return topic.length() > MOST_SLASHES
                && topic.chars().filter(c -> c == '/').count() > MOST_SLASHES;
    }

    @Override
    public boolean isUp() {
        return publisher.current() != null && linkPublisher.current() != null && taps.isUp() && linkTaps.isUp();
    }

    @Override
    public void close() {
        retained.close();
        taps.close();
        linkTaps.close();
        linkPublisher.close();
        publisher.close();
    }
}
