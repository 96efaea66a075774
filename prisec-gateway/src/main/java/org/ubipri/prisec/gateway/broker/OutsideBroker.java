package org.ubipri.prisec.gateway.broker;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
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

/** A broker that is reached as an MQTT client. It reconnects by itself; meanwhile publishing fails at once. */
public final class OutsideBroker implements Broker {
    /** An operator's broker, and how the gateway is to connect to it. */
    public record Target(BrokerAddress address, ConnectOptions options) {}

    private static final Logger LOG = LoggerFactory.getLogger(OutsideBroker.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(6);
    private static final int WINDOW = 30_000;

    /** Mosquitto hangs up on a topic or filter with more, and other devices' messages share the connection. */
    static final int MOST_SLASHES = 200;

    private final Endpoint endpoint;
    private final BrokerProbe trial;
    private final BrokerLines lines;
    private final boolean shared;
    private final RefusalLog refusals = new RefusalLog();

    private OutsideBroker(Endpoint endpoint, BrokerProbe trial, BrokerLines lines, boolean shared) {
        this.endpoint = endpoint;
        this.trial = trial;
        this.lines = lines;
        this.shared = shared;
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

    /** For a broker that is known to keep to MQTT, so nothing is tried out. */
    public static OutsideBroker connect(BrokerAddress address, @Nullable Login login) {
        Endpoint endpoint = new Endpoint(address, login, TIMEOUT, WINDOW);
        return new OutsideBroker(
                endpoint, new BrokerProbe(true, false, Answer.UNKNOWN), BrokerLines.trusting(endpoint), false);
    }

    /**
     * Learns what the broker does, and fails if the gateway could not work within that.
     *
     * @param shared whether the gateway may have replicas
     */
    public static OutsideBroker connect(Target target, @Nullable Login login, boolean shared) {
        Endpoint endpoint = new Endpoint(target.address(), login, TIMEOUT, WINDOW, target.options());
        BrokerProbe trial = BrokerProbe.of(endpoint, "", shared);
        if (!trial.echoes()) {
            LOG.warn(
                    "The broker at {} does not return the gateway's own messages, so the gateway cannot see whether it"
                            + " rewrites topics or drops messages; let its login publish and subscribe to {}+",
                    target.address(),
                    BrokerProbe.OWN_TOPICS);
        }
        return new OutsideBroker(endpoint, trial, BrokerLines.of(endpoint, trial.echoes()), shared);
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
        ReconnectingConnection line = onLink ? lines.linkPublisher() : lines.publisher();
        if (trial.rewritesDots() && onLink) {
            line.publish(topic, RabbitMqTopics.notice(), false, agreed -> {});
        } else if (trial.rewritesDots() && RabbitMqTopics.areIn(topic)) {
            return CompletableFuture.failedFuture(refusals.note(RabbitMqTopics.refusal(topic)));
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        line.publish(topic, payload, retained, new Completion() {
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
    public Tap tap(TopicFilter filter, Receiver receiver) {
        if (filter.equals(LinkTopics.EVERY_UP)) {
            return tapRequests(receiver);
        }
        checkDots(filter);
        return lines.taps().tap(new LaneTap("", filter, receiver));
    }

    /**
     * Replicas share the requests if the broker lets them. Otherwise each gets them all, and since they have one store,
     * all but the first take a request for a replay.
     */
    private Tap tapRequests(Receiver receiver) {
        boolean sharing = shared && trial.sharing() == Answer.YES;
        try {
            return tapRequests(sharing, receiver);
        } catch (PrisecException e) {
            if (!shared || trial.sharing() == Answer.NO || e.reason() == Reason.UNREACHABLE) {
                throw e;
            }
            // An ACL may allow only one of the two forms.
            return tapRequests(!sharing, receiver);
        }
    }

    private Tap tapRequests(boolean sharing, Receiver receiver) {
        String group = sharing ? BrokerProbe.GROUP : "";
        Tap usual = lines.linkTaps().tap(new LaneTap(group, LinkTopics.EVERY_UP, receiver));
        if (!trial.rewritesDots()) {
            return usual;
        }
        Tap dotted = lines.linkTaps().tap(new LaneTap(group, RabbitMqTopics.LINKS, (topic, request) -> {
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
        if (trial.rewritesDots() && RabbitMqTopics.areIn(filter.toString())) {
            throw RabbitMqTopics.refusal(filter.toString());
        }
    }

    @Override
    public DurableTaps durableTaps() {
        return new DurableTaps(lines.durableLanes().get(), this::checkDots);
    }

    @Override
    public byte[] retainedHead(String topic) {
        if (!isPublishable(topic)) {
            throw new InvalidInputException("topic", "it cannot be published on");
        }
        checkDots(TopicFilter.parse(topic));
        return lines.retained().head(topic);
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
        return lines.isUp();
    }

    @Override
    public void close() {
        lines.close();
    }
}
