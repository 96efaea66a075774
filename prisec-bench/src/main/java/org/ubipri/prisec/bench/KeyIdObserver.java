package org.ubipri.prisec.bench;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;

/** A plain MQTT client with no keys, which reads the key id in each envelope that passes the broker. */
final class KeyIdObserver implements AutoCloseable {
    /** {@code since} is when this key was first seen on its topic, by {@link System#nanoTime}. */
    record KeyInUse(long id, long since) {}

    private final Map<String, KeyInUse> keysByTopic = new ConcurrentHashMap<>();
    private final Connection connection;

    KeyIdObserver(String url, String filter) {
        connection =
                Connection.open(new Endpoint(BrokerAddress.parse(url), null, Duration.ofSeconds(10), 100), this::see);
        connection.subscribeAndWait(filter);
    }

    Map<String, KeyInUse> keysByTopic() {
        return Map.copyOf(keysByTopic);
    }

    @Override
    public void close() {
        connection.close();
    }

    private void see(Connection.Arrival arrival) {
        try {
            KeyInUse seen = new KeyInUse(Envelope.parse(arrival.payload()).keyId(), System.nanoTime());
            keysByTopic.merge(arrival.topic(), seen, (before, now) -> now.id() > before.id() ? now : before);
            arrival.acknowledge().run();
        } catch (BadFrameException e) {
            throw new IllegalStateException("the broker carried something that is no envelope", e);
        }
    }
}
