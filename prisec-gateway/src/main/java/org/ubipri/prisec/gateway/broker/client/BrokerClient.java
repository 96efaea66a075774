package org.ubipri.prisec.gateway.broker.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe.Answer;
import org.ubipri.prisec.mqtt.spi.connection.Completion;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.connection.RabbitMqTopics;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.mqtt.spi.options.ConnectOptions;
import org.ubipri.prisec.mqtt.spi.options.Login;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.LinkTopics;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * The gateway as an MQTT client of a broker, outside or embedded. It reconnects by itself, and meanwhile publishing
 * fails at once.
 */
public final class BrokerClient implements Broker {
    /** An operator's broker, and how the gateway is to connect to it. */
    public record Target(BrokerAddress address, ConnectOptions options) {}

    private static final Logger LOG = LoggerFactory.getLogger(BrokerClient.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(6);
    private static final int WINDOW = 30_000;

    private final Endpoint endpoint;
    private final BrokerProbe probe;
    private final BrokerConnections connections;
    private final boolean shared;
    private final RefusalLog refusals = new RefusalLog();

    private BrokerClient(Endpoint endpoint, BrokerProbe probe, BrokerConnections connections, boolean shared) {
        this.endpoint = endpoint;
        this.probe = probe;
        this.connections = connections;
        this.shared = shared;
    }

    /** For a broker that is known to keep to MQTT, so it is not probed. */
    public static BrokerClient connect(BrokerAddress address, @Nullable Login login) {
        Endpoint endpoint = new Endpoint(address, login, TIMEOUT, WINDOW);
        return new BrokerClient(
                endpoint,
                new BrokerProbe(true, false, Answer.UNKNOWN),
                BrokerConnections.toConformingBroker(endpoint),
                false);
    }

    /**
     * Learns what the broker does, and fails if the gateway could not work within that.
     *
     * @param shared whether the gateway may have replicas
     */
    public static BrokerClient connect(Target target, @Nullable Login login, boolean shared) {
        Endpoint endpoint = new Endpoint(target.address(), login, TIMEOUT, WINDOW, target.options());
        BrokerProbe probe = BrokerProbe.of(endpoint, "", shared);
        if (!probe.echoes()) {
            LOG.warn(
                    "The broker at {} does not return the gateway's own messages, so the gateway cannot see whether it"
                            + " rewrites topics or drops messages; let its login publish and subscribe to {}+",
                    target.address(),
                    BrokerProbe.OWN_TOPICS);
        }
        return new BrokerClient(endpoint, probe, BrokerConnections.of(endpoint, probe.echoes()), shared);
    }

    /** Fails as {@link #connect} would, but sooner, for a start that has yet to open anything else. */
    public static void tryOut(Target target, @Nullable Login login) {
        Endpoint endpoint = new Endpoint(target.address(), login, FIRST_TIMEOUT, 1, target.options());
        Connection.openMain(endpoint, arrival -> {}).close();
    }

    @Override
    public boolean isShared() {
        return shared;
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
        boolean onLink = LinkTopics.ALL.matches(topic);
        ReconnectingConnection publisher = onLink ? connections.linkPublisher() : connections.publisher();
        if (probe.rewritesDots() && onLink) {
            publisher.publish(topic, RabbitMqTopics.notice(), false, agreed -> {});
        } else if (probe.rewritesDots() && RabbitMqTopics.areIn(topic)) {
            return CompletableFuture.failedFuture(refusals.note(RabbitMqTopics.refusal(topic)));
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        publisher.publish(topic, payload, retained, new Completion() {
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
                done.completeExceptionally(refusals.note(failure));
            }
        });
        return done;
    }

    @Override
    public Subscription subscribe(TopicFilter filter, Receiver receiver) {
        if (filter.equals(LinkTopics.EVERY_UP)) {
            return subscribeToRequests(receiver);
        }
        checkDots(filter);
        return connections.subscriptions().subscribe(new LocalSubscriber("", filter, receiver));
    }

    /**
     * Replicas share the requests if the broker lets them. Otherwise each gets them all, and since they have one store,
     * all but the first take a request for a replay.
     */
    private Subscription subscribeToRequests(Receiver receiver) {
        boolean sharing = shared && probe.sharing() == Answer.YES;
        try {
            return subscribeToRequests(sharing, receiver);
        } catch (PrisecException e) {
            if (!shared || probe.sharing() == Answer.NO || e.reason() == Reason.UNREACHABLE) {
                throw e;
            }
            // An ACL may allow only one of the two forms.
            return subscribeToRequests(!sharing, receiver);
        }
    }

    private Subscription subscribeToRequests(boolean sharing, Receiver receiver) {
        String group = sharing ? BrokerProbe.GROUP : "";
        Subscription usual =
                connections.linkSubscriptions().subscribe(new LocalSubscriber(group, LinkTopics.EVERY_UP, receiver));
        if (!probe.rewritesDots()) {
            return usual;
        }
        Subscription dotted = connections
                .linkSubscriptions()
                .subscribe(new LocalSubscriber(group, RabbitMqTopics.LINKS, (topic, request) -> {
                    if (RabbitMqTopics.isRequest(topic)) {
                        receiver.receive(topic, request);
                    }
                }));
        return () -> {
            dotted.close();
            usual.close();
        };
    }

    private void checkDots(TopicFilter filter) {
        if (probe.rewritesDots() && RabbitMqTopics.areIn(filter.toString())) {
            throw RabbitMqTopics.refusal(filter.toString());
        }
    }

    @Override
    public DurableSubscriptions durableSubscriptions() {
        return new PersistentSubscriptions(connections.durableSubscriptions().get(), this::checkDots);
    }

    @Override
    public byte[] retainedHead(String topic) {
        if (!isPublishable(topic)) {
            throw new InvalidInputException("topic", "it cannot be published on");
        }
        checkDots(TopicFilter.parse(topic));
        return connections.retained().head(topic);
    }

    private static boolean isPublishable(String topic) {
        return TopicFilter.isTopic(topic) && !SubscriptionManager.isTooDeep(topic);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public boolean isUp() {
        return connections.isUp();
    }

    @Override
    public void close() {
        connections.close();
    }
}
