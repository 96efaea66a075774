package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;

/** Dials the lane for key requests, which never waits for memory. No request is large, so a large packet is skipped. */
record LinkDialer(Endpoint endpoint) implements Dialer {
    @Override
    public Connection dial(String session, Connection.Receiver receiver) {
        return Connection.open(endpoint, receiver);
    }

    @Override
    public Connection.Receiver bounded(Connection.Receiver receiver) {
        return new Connection.Receiver() {
            @Override
            public void receive(Connection.Arrival arrival) throws InterruptedException {
                receiver.receive(arrival);
            }

            @Override
            public boolean skipsLargePayloads() {
                return true;
            }
        };
    }
}
