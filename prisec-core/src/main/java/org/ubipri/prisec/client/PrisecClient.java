package org.ubipri.prisec.client;

import java.util.function.Consumer;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.PrisecException;

/**
 * One device's connection. It fetches and renews keys, seals and opens, and reconnects by itself; nothing makes it send
 * clear text. Thread-safe. PRISEC alone implements this interface, and may add to it.
 */
public interface PrisecClient extends AutoCloseable {
    /**
     * Seals a payload of up to 16 MiB and returns once the broker has it.
     *
     * @throws InvalidInputException if the topic cannot be published on
     * @throws PrisecException if the key service refuses, or does not answer in time
     */
    void publish(String topic, byte[] payload);

    /** As {@link #publish}, and the broker keeps the message for later readers. The channel's kind must be state. */
    void publishRetained(String topic, byte[] payload);

    /** As {@link #publish}, but waits only while earlier messages fill the backlog. Messages leave in order. */
    Delivery publishAsync(String topic, byte[] payload);

    /** As {@link #publishRetained}, but waits only while earlier messages fill the backlog. */
    Delivery publishRetainedAsync(String topic, byte[] payload);

    /**
     * Passes each authentic message under an MQTT topic filter to {@code handler}, one at a time and in order. A
     * message is acknowledged when its handler returns. The handler may block, throw and use this client.
     *
     * <p>A refusal is no exception here: the subscription tells of it, and starts by itself when the device gains the
     * right.
     *
     * @throws PrisecException if the key service or the broker does not answer in time. The handler may have had some
     *     messages by then and gets no more. A persistent session keeps the filter and the rest of its messages
     */
    Subscription subscribe(String filter, Consumer<Message> handler);

    /**
     * Gives messages that are on their way the client's timeout to arrive, then disconnects. Called from a handler it
     * returns at once, and that handler's message is the last to be delivered and acknowledged.
     */
    @Override
    void close();
}
