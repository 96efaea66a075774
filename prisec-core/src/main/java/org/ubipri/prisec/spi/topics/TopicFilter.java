package org.ubipri.prisec.spi.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;

/** An MQTT topic filter: {@code +} stands for one segment, and a last {@code #} for any number of them, even none. */
public final class TopicFilter {
    public static final int MAX_BYTES = 1024;

    private static final String ONE = "+";
    private static final String REST = "#";

    private final String text;
    private final List<String> segments;

    private TopicFilter(String text) {
        this.text = text;
        this.segments = split(text);
    }

    public static TopicFilter parse(String text) {
        checkCharacters(text);
        TopicFilter filter = new TopicFilter(text);
        for (int i = 0; i < filter.segments.size(); i++) {
            String segment = filter.segments.get(i);
            boolean last = i == filter.segments.size() - 1;
            if (hasWildcard(segment) && !segment.equals(ONE) && !(last && segment.equals(REST))) {
                throw new InvalidInputException(Text.quote(text)
                        + " is not a topic filter; + and # must be whole segments, and # must be the last");
            }
        }
        return filter;
    }

    /** Returns {@code topic} if a message can be published on it. */
    public static String checkTopic(String topic) {
        checkCharacters(topic);
        if (hasWildcard(topic)) {
            throw new InvalidInputException(
                    Text.quote(topic) + " has a wildcard; + and # are for subscribing, so name one topic");
        }
        return topic;
    }

    public static boolean isTopic(String topic) {
        return faultOf(topic) == null && !hasWildcard(topic);
    }

    public List<String> segments() {
        return segments;
    }

    public boolean matches(String topic) {
        int start = 0;
        for (String segment : segments) {
            if (segment.equals(REST)) {
                return true;
            }
            if (start > topic.length()) {
                return false;
            }
            int slash = topic.indexOf('/', start);
            int end = slash < 0 ? topic.length() : slash;
            if (!segment.equals(ONE) && !(end - start == segment.length() && topic.startsWith(segment, start))) {
                return false;
            }
            start = end + 1;
        }
        return start > topic.length();
    }

    /** Whether some topic matches both. */
    public boolean overlaps(TopicFilter other) {
        for (int i = 0; ; i++) {
            String mine = segmentAt(i);
            String theirs = other.segmentAt(i);
            if (REST.equals(mine) || REST.equals(theirs)) {
                return true;
            }
            if (mine == null || theirs == null) {
                return mine == null && theirs == null;
            }
            if (!mine.equals(ONE) && !theirs.equals(ONE) && !mine.equals(theirs)) {
                return false;
            }
        }
    }

    /** Whether every topic that matches {@code other} matches this too. */
    public boolean covers(TopicFilter other) {
        for (int i = 0; ; i++) {
            String mine = segmentAt(i);
            String theirs = other.segmentAt(i);
            if (REST.equals(mine)) {
                return true;
            }
            if (mine == null || theirs == null) {
                return mine == null && theirs == null;
            }
            if (theirs.equals(REST) || !(mine.equals(ONE) || mine.equals(theirs))) {
                return false;
            }
        }
    }

    public static List<String> split(String topic) {
        return List.of(topic.split("/", -1));
    }

    private @Nullable String segmentAt(int index) {
        return index < segments.size() ? segments.get(index) : null;
    }

    private static boolean hasWildcard(String text) {
        return text.contains(ONE) || text.contains(REST);
    }

    private static void checkCharacters(String text) {
        String fault = faultOf(text);
        if (fault != null) {
            throw new InvalidInputException("the topic " + Text.quote(text) + " " + fault);
        }
    }

    private static @Nullable String faultOf(String text) {
        if (text.isEmpty()) {
            return "is empty; name one, such as home/kitchen/temperature";
        }
        if (text.length() > MAX_BYTES / 3 && text.getBytes(UTF_8).length > MAX_BYTES) {
            return "is longer than the limit of 1,024 bytes";
        }
        if (text.startsWith("$")) {
            return "starts with $, which brokers keep for themselves";
        }
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            if (isRefusedByBrokers(text.codePointAt(i))) {
                return "has a control character or one that is not Unicode text; remove it";
            }
        }
        return null;
    }

    /** MQTT lets a peer close the connection on meeting one of these. */
    private static boolean isRefusedByBrokers(int codePoint) {
        boolean nonCharacter = (codePoint >= 0xFDD0 && codePoint <= 0xFDEF) || (codePoint & 0xFFFE) == 0xFFFE;
        return nonCharacter || Character.isISOControl(codePoint) || Character.getType(codePoint) == Character.SURROGATE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicFilter filter && text.equals(filter.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
