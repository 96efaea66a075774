package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;

/** Dials lanes that keep nothing while they are away. */
record CleanDialer(Endpoint endpoint) implements Dialer {
    @Override
    public Connection dial(String session, Connection.Receiver receiver) {
        return Connection.open(endpoint, receiver);
    }
}
