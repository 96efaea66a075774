package org.ubipri.prisec.gateway.broker.client;

import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;

/** Opens the MQTT connection of a {@link SubscriberConnection}, and says what to expect of the broker behind it. */
@FunctionalInterface
interface Connector {
    /** Blocks, and throws if it fails. A connector that keeps no sessions ignores the name. */
    Connection connect(String session, Connection.Receiver receiver);

    /** Makes the broker forget a session that is not connected. */
    default void endSession(String session) {}

    /** Whether the broker may drop messages from a full queue. */
    default boolean mayDrop() {
        return false;
    }

    /** Whether the broker lets the gateway send messages to itself. Some disconnect a client that tries. */
    default boolean echoes() {
        return false;
    }

    /** With a clean session, for which the broker keeps nothing while it is disconnected. */
    static Connector clean(Endpoint endpoint) {
        return (session, receiver) -> Connection.open(endpoint, new BudgetedReceiver(receiver));
    }

    /** For link requests, which never wait for memory. No request is large, so a large packet is skipped. */
    static Connector forLinkRequests(Endpoint endpoint) {
        return (session, receiver) -> Connection.open(endpoint, new Connection.Receiver() {
            @Override
            public void receive(Connection.Arrival arrival) throws InterruptedException {
                receiver.receive(arrival);
            }

            @Override
            public boolean skipsLargePayloads() {
                return true;
            }
        });
    }

    /** For a gateway's only connection. Its session is clean, or link requests would pile up while it is down. */
    record Single(Endpoint endpoint) implements Connector {
        @Override
        public Connection connect(String session, Connection.Receiver receiver) {
            return Connection.openMain(endpoint, new BudgetedReceiver(receiver));
        }

        @Override
        public boolean mayDrop() {
            return true;
        }

        @Override
        public boolean echoes() {
            return true;
        }
    }
}
