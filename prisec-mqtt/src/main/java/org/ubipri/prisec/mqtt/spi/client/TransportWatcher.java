package org.ubipri.prisec.mqtt.spi.client;

/** Hears the events that a client does not pass on to its application. */
public interface TransportWatcher {
    /** An empty payload arrived. Called in order with the client's handlers, on their thread. */
    default void cleared(String topic) {}

    /** It must not block. */
    default void reconnected() {}

    /** The broker has been given the will, and may have published the one before. It must not block. */
    default void willRegistered() {}
}
