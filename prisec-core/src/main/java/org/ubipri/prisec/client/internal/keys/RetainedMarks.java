package org.ubipri.prisec.client.internal.keys;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.spi.protocol.MessageType;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * The newest retained values and wills that a reader has accepted on each topic, so that a broker cannot bring back older
 * ones. A will is sealed before the values that it is to replace, so the two are ordered apart.
 */
final class RetainedMarks {
    static final int TOPICS_KEPT = 20_000;

    /** Keys that wrote within the tolerance of each other can only be told apart by their own marks. */
    private static final int KEYS_KEPT = 4;

    private final Map<String, List<Mark>> byTopic = new LruMap<>(TOPICS_KEPT);

    /** {@code replaced} says that the reader has accepted something else since. */
    record Mark(MessageType type, long keyFingerprint, long counter, long sealedAt, boolean replaced) {
        private boolean hasKeyOf(Mark other) {
            return type == other.type && keyFingerprint == other.keyFingerprint;
        }
    }

    boolean isOutdated(String topic, Mark offered, long toleranceMillis) {
        boolean outdated = false;
        for (Mark mark : byTopic.getOrDefault(topic, List.of())) {
            if (!mark.hasKeyOf(offered)) {
                outdated |= mark.type == offered.type && offered.sealedAt + toleranceMillis < mark.sealedAt;
            } else if (offered.counter < mark.counter || !mark.replaced) {
                return offered.counter < mark.counter;
            } else {
                // A broker sends the same will again when its device comes back and is lost once more.
                outdated |= offered.counter == mark.counter && offered.type == MessageType.RETAINED;
            }
        }
        return outdated;
    }

    void add(String topic, Mark accepted) {
        List<Mark> marks = new ArrayList<>();
        List<Mark> sameType = new ArrayList<>();
        for (Mark mark : byTopic.getOrDefault(topic, List.of())) {
            if (!mark.hasKeyOf(accepted)) {
                (mark.type == accepted.type ? sameType : marks)
                        .add(new Mark(mark.type, mark.keyFingerprint, mark.counter, mark.sealedAt, true));
            }
        }
        if (sameType.size() == KEYS_KEPT) {
            sameType.remove(Collections.min(sameType, Comparator.comparingLong(Mark::sealedAt)));
        }
        marks.addAll(sameType);
        marks.add(accepted);
        byTopic.put(topic, marks);
    }
}
