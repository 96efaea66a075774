package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.mqtt.spi.connection.Connection;

/** How lanes reach their broker. */
@FunctionalInterface
interface Dialer {
    /** Blocks, and throws if it fails. A dialer that keeps no sessions ignores the name. */
    Connection dial(String session, Connection.Receiver receiver);

    /** Says what a lane does about a large packet. */
    default Connection.Receiver bounded(Connection.Receiver receiver) {
        return new WithinBudget(receiver);
    }

    /** Makes the broker forget a session that is not connected. */
    default void end(String session) {}

    /** Whether the broker may drop messages from a full queue. */
    default boolean mayDrop() {
        return false;
    }

    /** Whether it lets the gateway send messages to itself. Some hang up on what they do not allow. */
    default boolean echoes() {
        return false;
    }
}
