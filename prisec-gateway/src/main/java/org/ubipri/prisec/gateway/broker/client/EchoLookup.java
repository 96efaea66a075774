package org.ubipri.prisec.gateway.broker.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.gateway.broker.Broker;
import org.ubipri.prisec.mqtt.spi.connection.BrokerProbe;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerSession;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * Finds a retained value by subscribing to its topic. MQTT does not say when the value comes, and it may queue behind
 * other messages. So the gateway then sends itself a message, and waits for that to come back.
 */
final class EchoLookup implements RetainedLookup {
    /** HiveMQ fetches a retained value on other threads, and when it is busy one echo can overtake that. */
    private static final int ECHOES = 3;

    private final Duration timeout;
    private final Supplier<SubscriberConnection> opener;
    private volatile @Nullable SubscriberConnection connection;

    /** {@code opener} is asked at the first use. */
    EchoLookup(Duration timeout, Supplier<SubscriberConnection> opener) {
        this.timeout = timeout;
        this.opener = opener;
    }

    static PrisecException withoutEchoes(Endpoint endpoint) {
        return new PrisecException(
                Reason.BROKER_REFUSED,
                "on one connection the gateway must send messages to itself, which the broker at " + endpoint.address()
                        + " does not return; let its login publish and subscribe to " + BrokerProbe.OWN_TOPICS + "+");
    }

    @Override
    public synchronized byte[] head(String topic) {
        SubscriberConnection asking = connection;
        if (asking == null) {
            asking = opener.get();
            connection = asking;
        }
        String echoTopic = BrokerProbe.OWN_TOPICS + BrokerSession.randomId("prisec-m");
        AtomicReference<byte[]> head = new AtomicReference<>(new byte[0]);
        BlockingQueue<Boolean> echoes = new LinkedBlockingQueue<>();
        SubscriptionManager subscriptions = new SingleConnectionSubscriptions(asking);
        try (Broker.Subscription value = subscriptions.subscribe(LocalSubscriber.ofRetained(
                        TopicFilter.parse(topic), (same, payload) -> head.set(RetainedLookup.headOf(payload))));
                Broker.Subscription end =
                        subscriptions.subscribe(new LocalSubscriber("", TopicFilter.parse(echoTopic), into(echoes)))) {
            for (int sent = 0; sent < ECHOES && requireNonNull(head.get()).length == 0; sent++) {
                asking.mqtt().publish(echoTopic, new byte[0], false, taken -> {
                    if (!taken) {
                        echoes.add(false);
                    }
                });
                awaitEcho(echoes);
            }
            return requireNonNull(head.get());
        }
    }

    private void awaitEcho(BlockingQueue<Boolean> echoes) {
        try {
            if (Boolean.TRUE.equals(echoes.poll(timeout.toMillis(), MILLISECONDS))) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new PrisecException(Reason.UNREACHABLE, "the broker did not say what it retains");
    }

    private static Broker.Receiver into(BlockingQueue<Boolean> echoes) {
        return new Broker.Receiver() {
            @Override
            public void receive(String topic, byte[] payload) {
                echoes.add(true);
            }

            @Override
            public void missed() {
                echoes.add(false);
            }
        };
    }

    @Override
    public void close() {
        SubscriberConnection last = connection;
        if (last != null) {
            last.close();
        }
    }
}
