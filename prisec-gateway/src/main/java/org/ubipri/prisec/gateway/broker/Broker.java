package org.ubipri.prisec.gateway.broker;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The gateway's own way into the MQTT broker, embedded or outside. No right limits it. Thread-safe. */
public interface Broker extends AutoCloseable {
    /** Never blocks. Completes once the broker has the message; one thread's messages keep their order, but those on devices' links may pass the others. */
    CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained);

    /**
     * Returns once messages flow. Each tap gets the retained messages under its filter, then each later message once,
     * whatever other taps overlap it. A tap outlives a restart of the broker.
     */
    Tap tap(TopicFilter filter, Receiver receiver);

    /** A set of its own for each caller, who closes it before the broker. */
    DurableTaps durableTaps();

    /** Blocks. The first bytes of what is retained on a topic, enough for an envelope's header; empty if nothing is. */
    byte[] retainedHead(String topic);

    /** Empty for an outside broker, since MQTT has no way to ask. */
    default Optional<BrokerContents> contents() {
        return Optional.empty();
    }

    boolean isUp();

    /** Whether other gateways may use it too. Each link request then reaches only one of them. */
    default boolean isShared() {
        return false;
    }

    @Override
    void close();

    /** Called in order, on a thread that it must not block. */
    @FunctionalInterface
    interface Receiver {
        void receive(String topic, byte[] payload);

        /** Messages may have been published that it will never get. */
        default void missed() {}
    }

    /** The REST server starts beside the broker, and asks for it later. */
    interface Source {
        Broker get();
    }

    interface Tap extends AutoCloseable {
        @Override
        void close();
    }
}
