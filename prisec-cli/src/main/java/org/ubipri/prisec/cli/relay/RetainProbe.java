package org.ubipri.prisec.cli.relay;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.cli.relay.PlainMessage.Kind;
import org.ubipri.prisec.mqtt.spi.connection.Completion;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.SubscribeMode;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * MQTT 3.1.1 hides the retain flag of a live message. This finds it out, by asking on a connection of its own what the
 * broker now holds for the topic. For one thread.
 */
final class RetainProbe {
    private final Endpoint endpoint;
    private final Map<String, byte[]> stored = new ConcurrentHashMap<>();
    private @Nullable Connection connection;

    RetainProbe(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Leaves no message of unknown kind. An empty one clears its topic or is left out, and is never data. */
    List<PlainMessage> resolve(List<PlainMessage> batch) throws InterruptedException {
        Set<String> topics = batch.stream()
                .filter(message -> message.kind() == Kind.UNKNOWN && TopicFilter.isTopic(message.topic()))
                .map(PlainMessage::topic)
                .collect(Collectors.toSet());
        stored.clear();
        if (!topics.isEmpty()) {
            fetch(topics);
        }
        List<PlainMessage> resolved = new ArrayList<>();
        for (PlainMessage message : batch) {
            if (message.kind() != Kind.UNKNOWN) {
                resolved.add(message);
            } else if (Arrays.equals(message.payload(), stored.getOrDefault(message.topic(), new byte[0]))) {
                resolved.add(message.as(Kind.RETAINED));
            } else if (message.payload().length > 0) {
                resolved.add(message.as(Kind.PASSING));
            }
        }
        return resolved;
    }

    void close() {
        if (connection != null) {
            connection.close();
        }
    }

    /** A broker sends what it holds before it answers the next request. */
    private void fetch(Set<String> topics) throws InterruptedException {
        if (connection == null || !connection.isOpen()) {
            try {
                connection = Connection.open(endpoint, arrival -> {
                    if (arrival.retained()) {
                        stored.put(arrival.topic(), arrival.payload());
                    }
                });
            } catch (PrisecException e) {
                // The broker is away. Its retained values come with the next subscription.
                return;
            }
        }
        Connection asked = connection;
        forEach(topics, (topic, done) -> asked.subscribe(topic, SubscribeMode.QOS_0, done));
        forEach(topics, asked::unsubscribe);
    }

    private static void forEach(Set<String> topics, BiConsumer<String, Completion> request)
            throws InterruptedException {
        CountDownLatch unanswered = new CountDownLatch(topics.size());
        topics.forEach(topic -> request.accept(topic, agreed -> unanswered.countDown()));
        unanswered.await();
    }
}
