package org.ubipri.prisec.gateway.broker;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.ubipri.prisec.keys.spi.serving.Downlink;
import org.ubipri.prisec.spi.ModuleApi;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** The gateway's own access to its MQTT broker, embedded or outside. No right limits it. Thread-safe. */
@ModuleApi
public interface Broker extends Downlink, AutoCloseable {
    /**
     * Never blocks, and completes once the broker has the message. One thread's messages keep their order, but those on
     * devices' link topics may overtake the others.
     */
    CompletableFuture<Void> publish(String topic, byte[] payload, boolean retained);

    /**
     * Returns once messages flow. The receiver gets the retained messages under its filter and then each later message
     * once, even if other filters overlap it. A subscription outlives a restart of the broker.
     */
    Subscription subscribe(TopicFilter filter, Receiver receiver);

    /** Each caller gets a set of its own, and closes it before the broker. */
    DurableSubscriptions durableSubscriptions();

    /** Blocks. The first bytes of what is retained on a topic, enough for an envelope's header; empty if nothing is. */
    byte[] retainedHead(String topic);

    /** Empty for an outside broker, since MQTT has no way to ask. */
    default Optional<BrokerContents> contents() {
        return Optional.empty();
    }

    /** Each connected device, with when it last sent anything, in milliseconds. Empty for an outside broker. */
    default Optional<Map<String, Long>> connectedDevices() {
        return Optional.empty();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Its outcome is passed on.
    default void send(String topic, byte[] frame, Consumer<Boolean> delivered) {
        publish(topic, frame, false).whenComplete((done, failure) -> delivered.accept(failure == null));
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

    interface Subscription extends AutoCloseable {
        @Override
        void close();
    }

    /** Closing it ends it for good. */
    interface DurableSubscription extends Subscription {
        /** What to store for {@link DurableSubscriptions#resume}. */
        String session();
    }

    /**
     * Subscriptions in persistent sessions. The broker keeps each message until its receivers have returned, also while
     * the gateway is down. If it has not, they hear {@link Receiver#missed}.
     */
    interface DurableSubscriptions extends AutoCloseable {
        /** As {@link Broker#subscribe}, but the receiver may block. It is interrupted if the connection ends. */
        DurableSubscription subscribe(TopicFilter filter, Receiver receiver);

        /** Continues one from an earlier start. It gets the retained messages again, after what was kept for it. */
        DurableSubscription resume(String session, TopicFilter filter, Receiver receiver);

        /** Call it once, after every {@link #resume} and before any {@link #subscribe}. */
        void connect();

        /** The broker goes on collecting messages for the subscriptions that are open. */
        @Override
        void close();
    }
}
