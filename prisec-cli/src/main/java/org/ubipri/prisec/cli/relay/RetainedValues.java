package org.ubipri.prisec.cli.relay;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.client.spi.MessageValidity;

/** The retained values that have been relayed, to be written again on a broker that may have lost them. Thread-safe. */
final class RetainedValues {
    private static final long MOST_BYTES = 64 << 20;

    private final Map<String, Value> values = new HashMap<>();
    private long bytes;

    enum Side {
        SEALED,
        PLAIN
    }

    /** The payload is null if there was no room for it. */
    private record Value(
            Side source,
            byte @Nullable [] payload,
            @Nullable MessageValidity validity) {
        int size() {
            return payload == null ? 0 : payload.length;
        }
    }

    /** {@code validity} is that of a value from the sealed side. */
    synchronized void put(String topic, Side source, byte[] payload, @Nullable MessageValidity validity) {
        remove(topic);
        Value value = new Value(source, bytes + payload.length > MOST_BYTES ? null : payload, validity);
        values.put(topic, value);
        bytes += value.size();
    }

    /** Notes that a topic has a value from the plain side, unless more is known. */
    synchronized void note(String topic) {
        values.putIfAbsent(topic, new Value(Side.PLAIN, null, null));
    }

    /** Returns whether the topic had a value. */
    synchronized boolean remove(String topic) {
        Value gone = values.remove(topic);
        bytes -= gone == null ? 0 : gone.size();
        return gone != null;
    }

    /** Forgets a value, unless another has replaced it. */
    synchronized void remove(String topic, byte[] payload) {
        if (Arrays.equals(get(topic, Side.PLAIN), payload)) {
            remove(topic);
        }
    }

    synchronized boolean has(String topic) {
        return values.containsKey(topic);
    }

    /** Null unless the latest value came from that side. */
    synchronized byte @Nullable [] get(String topic, Side source) {
        Value value = values.get(topic);
        return value == null || value.source() != source ? null : value.payload();
    }

    synchronized @Nullable MessageValidity validityOf(String topic) {
        Value value = values.get(topic);
        return value == null ? null : value.validity();
    }

    synchronized List<String> topics() {
        return List.copyOf(values.keySet());
    }
}
