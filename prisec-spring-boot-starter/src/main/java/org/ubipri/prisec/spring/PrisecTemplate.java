package org.ubipri.prisec.spring;

import static java.util.Objects.requireNonNull;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.messaging.converter.MessageConverter;
import org.ubipri.prisec.client.Delivery;
import org.ubipri.prisec.client.PrisecClient;

/**
 * Publishes objects, converted as a {@link PrisecListener}'s payloads are. Each method does what {@link PrisecClient}'s
 * of the same name does, and throws {@link MessageConversionException} if the payload cannot be converted. Thread-safe.
 */
public final class PrisecTemplate {
    private final PrisecClient client;
    private final MessageConverter converter;

    /** The converter must write payloads as {@code byte[]}. */
    public PrisecTemplate(PrisecClient client, MessageConverter converter) {
        this.client = requireNonNull(client, "client");
        this.converter = requireNonNull(converter, "converter");
    }

    public void publish(String topic, Object payload) {
        client.publish(topic, bytesOf(payload));
    }

    public void publishRetained(String topic, Object payload) {
        client.publishRetained(topic, bytesOf(payload));
    }

    public Delivery publishAsync(String topic, Object payload) {
        return client.publishAsync(topic, bytesOf(payload));
    }

    public Delivery publishRetainedAsync(String topic, Object payload) {
        return client.publishRetainedAsync(topic, bytesOf(payload));
    }

    private byte[] bytesOf(Object payload) {
        if (requireNonNull(payload, "payload") instanceof byte[] bytes) {
            return bytes;
        }
        Message<?> converted;
        try {
            converted = converter.toMessage(payload, null);
        } catch (RuntimeException e) {
            // The converter's own exception may quote the payload.
            throw unconvertible(
                    payload,
                    NestedExceptionUtils.getMostSpecificCause(e).getClass().getName());
        }
        if (converted != null && converted.getPayload() instanceof byte[] bytes) {
            return bytes;
        }
        throw unconvertible(payload, "the converter does not write it as byte[]");
    }

    private static MessageConversionException unconvertible(Object payload, String why) {
        return new MessageConversionException(
                "cannot convert " + payload.getClass().getName() + " to a payload (" + why + ")");
    }
}
