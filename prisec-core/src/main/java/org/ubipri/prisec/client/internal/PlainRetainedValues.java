package org.ubipri.prisec.client.internal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.internal.keys.LeasedKey;

/**
 * The last value that this client has retained on each topic under a plain key. When a channel begins to prove its
 * writers, those keys are revoked and the values become unreadable, so the client publishes them again.
 */
final class PlainRetainedValues {
    private static final int MAX_TOPICS = 10_000;
    private static final long MAX_BYTES = 16 << 20;

    private final Map<String, Value> byTopic = new LinkedHashMap<>();

    /** Keys that may have been revoked, until their renewals tell. */
    private final Set<LeasedKey> inDoubt = new HashSet<>();

    private long bytes;

    private record Value(byte[] payload, LeasedKey key) {}

    /** Beyond the bounds, the oldest are forgotten. */
    void add(String topic, byte[] payload, LeasedKey key) {
        remove(topic);
        byTopic.put(topic, new Value(payload, key));
        bytes += payload.length;
        while (byTopic.size() > MAX_TOPICS || bytes > MAX_BYTES) {
            remove(byTopic.keySet().iterator().next());
        }
        if (key.isHeld() || key.refusal() != null) {
            inDoubt.add(key);
        }
    }

    void remove(String topic) {
        Value value = byTopic.remove(topic);
        bytes -= value == null ? 0 : value.payload().length;
    }

    void onHint(long keyId) {
        doubt(key -> key.id == keyId);
    }

    void onReconnect() {
        doubt(key -> true);
    }

    /** This tells a client that gets no hints. */
    void onProvenKey(LeasedKey proven) {
        doubt(key -> key.scope.overlaps(proven.scope));
    }

    /** Takes out the values whose keys have been revoked, as messages to publish. */
    List<OutgoingMessage> takeRevoked() {
        if (inDoubt.isEmpty() || !inDoubt.removeIf(key -> !key.isRenewing())) {
            return List.of();
        }
        List<OutgoingMessage> repeats = new ArrayList<>();
        byTopic.forEach((topic, value) -> {
            if (value.key().refusal() == Reason.REVOKED) {
                repeats.add(OutgoingMessage.repeating(topic, value.payload()));
            }
        });
        repeats.forEach(repeat -> remove(repeat.topic));
        return repeats;
    }

    private void doubt(Predicate<LeasedKey> concerned) {
        for (Value value : byTopic.values()) {
            if (concerned.test(value.key()) && inDoubt.add(value.key())) {
                value.key().renewSoon();
            }
        }
    }
}
