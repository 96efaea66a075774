package org.ubipri.prisec.coap.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The gateway's resources, and how a topic becomes the path under one of them: a Uri-Path option for each segment. */
public final class Resources {
    public static final String LINK = "link";
    public static final String PUBSUB = "ps";

    private static final int LONGEST_SEGMENT_BYTES = 255;

    private Resources() {}

    /** Throws {@link InvalidInputException} if no path stands for exactly this topic. */
    public static List<String> segmentsOf(String topic) {
        List<String> segments = List.of(topic.split("/", -1));
        for (String segment : segments) {
            String fault = faultOf(segment);
            if (fault != null) {
                throw new InvalidInputException("the topic " + Text.quote(topic) + " has a segment that " + fault
                        + ", which CoAP cannot carry; rename it or publish over MQTT");
            }
        }
        return segments;
    }

    /** Throws {@link InvalidInputException}, with a few words that repeat none of the path, if it is no topic. */
    public static String topicOf(List<String> segments) {
        for (String segment : segments) {
            String fault = faultOf(segment);
            if (fault != null) {
                throw new InvalidInputException("a segment " + fault);
            }
        }
        String topic = String.join("/", segments);
        if (!TopicFilter.isTopic(topic)) {
            throw new InvalidInputException("not a valid MQTT topic");
        }
        return topic;
    }

    private static @Nullable String faultOf(String segment) {
        if (segment.equals(".") || segment.equals("..")) {
            return "is . or ..";
        }
        if (segment.contains("/")) {
            return "holds a /";
        }
        // Californium decodes bytes that are not UTF-8 to this character, so two paths would give one topic.
        if (segment.contains("\uFFFD")) {
            return "holds U+FFFD or bad UTF-8";
        }
        return segment.getBytes(UTF_8).length > LONGEST_SEGMENT_BYTES ? "is longer than 255 bytes" : null;
    }
}
