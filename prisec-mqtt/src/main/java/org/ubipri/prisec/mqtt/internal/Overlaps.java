package org.ubipri.prisec.mqtt.internal;

import java.util.HashSet;
import java.util.Set;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.internal.TopicFilter;

/**
 * On MQTT 3.1.1, Mosquitto numbers a message once for each filter that it matches, and sends it once. This says how many
 * packet ids the last delivery may have used up in that way, which are no sign of a loss. Thread-safe.
 */
final class Overlaps {
    private final Set<String> filters = new HashSet<>();

    /** They still count for the last delivery. */
    private final Set<String> ended = new HashSet<>();

    private String lastTopic = "";

    synchronized void subscribing(String filter) {
        filters.add(filter);
        ended.remove(filter);
    }

    synchronized void unsubscribed(String filter) {
        if (filters.remove(filter) && matches(filter)) {
            ended.add(filter);
        }
    }

    synchronized void delivered(String topic) {
        lastTopic = topic;
        ended.clear();
    }

    synchronized int spareIds() {
        int copies = ended.size();
        for (String filter : filters) {
            copies += matches(filter) ? 1 : 0;
        }
        return Math.max(copies - 1, 0);
    }

    private boolean matches(String filter) {
        try {
            return TopicFilter.parse(filter.replaceFirst("^\\$share/[^/]+/", ""))
                    .matches(lastTopic);
        } catch (InvalidInputException e) {
            // A prefix has made it too long to be read.
            return true;
        }
    }
}
