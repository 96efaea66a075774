package org.ubipri.prisec.mqtt.spi.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * RabbitMQ turns a topic's dots into slashes, and its asterisks into plus signs. The tag covers the topic, so such a
 * message would miss its readers or fail to open. A device has no topic on which to try that out, so whoever serves the
 * link does, and sends a notice ahead of each reply.
 */
public final class RabbitMqTopics {
    /** Where the links of devices with dots in their ids end up. Replies find their way back by the same rewriting. */
    public static final TopicFilter LINKS = TopicFilter.parse("prisec/+/+/+/#");

    private static final String NOTICE = "NO DOTS";

    private RabbitMqTopics() {}

    /** No link frame starts alike. */
    public static byte[] notice() {
        return NOTICE.getBytes(UTF_8);
    }

    public static boolean isNotice(byte[] payload) {
        return payload.length == NOTICE.length() && Arrays.equals(payload, notice());
    }

    /** For a topic under {@link #LINKS}. */
    public static boolean isRequest(String topic) {
        return topic.endsWith("/up");
    }

    public static boolean areIn(String topic) {
        return topic.indexOf('.') >= 0 || topic.indexOf('*') >= 0;
    }

    public static PrisecException refusal(String topic) {
        return new PrisecException(
                Reason.BROKER_REFUSED,
                "the broker rewrites dots and asterisks in topics, as RabbitMQ does, so no message on "
                        + Text.quote(topic) + " would open; use a topic without them");
    }
}
