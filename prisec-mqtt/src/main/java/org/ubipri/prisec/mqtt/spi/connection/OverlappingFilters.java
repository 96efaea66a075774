package org.ubipri.prisec.mqtt.spi.connection;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * On MQTT 3.1.1, Mosquitto numbers a message once for each filter that it matches, and sends it once. This says how many
 * packet ids the last delivery may have used up in that way, which are no sign of a loss. Thread-safe.
 */
final class OverlappingFilters {
    private final Map<String, Predicate<String>> filters = new HashMap<>();

    /** They still count for the last delivery. */
    private final Set<String> ended = new HashSet<>();

    private String lastTopic = "";

    synchronized void subscribing(String filter) {
        filters.computeIfAbsent(filter, OverlappingFilters::matcherOf);
        ended.remove(filter);
    }

    synchronized void unsubscribed(String filter) {
        Predicate<String> matcher = filters.remove(filter);
        if (matcher != null && matcher.test(lastTopic)) {
            ended.add(filter);
        }
    }

    synchronized void delivered(String topic) {
        lastTopic = topic;
        ended.clear();
    }

    synchronized int spareIds() {
        int copies = ended.size();
        for (Predicate<String> matcher : filters.values()) {
            copies += matcher.test(lastTopic) ? 1 : 0;
        }
        return Math.max(copies - 1, 0);
    }

    private static Predicate<String> matcherOf(String filter) {
        try {
            return TopicFilter.parse(filter.replaceFirst("^\\$share/[^/]+/", ""))::matches;
        } catch (InvalidInputException e) {
            // A prefix has made it too long to be read.
            return topic -> true;
        }
    }
}
