package org.ubipri.prisec.spring.internal.listener;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.messaging.MessageHeaders;
import org.ubipri.prisec.client.Message;
import org.ubipri.prisec.spring.PrisecHeaders;

/** A message's fields as Spring's headers. */
final class MessageHeaderValues {
    static final List<String> NAMES = List.of(
            PrisecHeaders.TOPIC,
            PrisecHeaders.WRITER,
            PrisecHeaders.WRITER_PROVEN,
            PrisecHeaders.SEALED_AT,
            PrisecHeaders.SUITE,
            PrisecHeaders.RETAINED,
            MessageHeaders.ID,
            MessageHeaders.TIMESTAMP);

    private MessageHeaderValues() {}

    static MessageHeaders of(Message message) {
        Map<String, Object> headers = new HashMap<>();
        headers.put(PrisecHeaders.TOPIC, message.topic());
        headers.put(PrisecHeaders.WRITER, message.writer());
        headers.put(PrisecHeaders.WRITER_PROVEN, message.writerProven());
        message.sealedAt().ifPresent(instant -> headers.put(PrisecHeaders.SEALED_AT, instant));
        headers.put(PrisecHeaders.SUITE, message.suite());
        headers.put(PrisecHeaders.RETAINED, message.retained());
        return new MessageHeaders(headers);
    }
}
