package org.ubipri.prisec.gateway.broker;

import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;

/** Dials a gateway's only connection. Its session is clean, or the link's requests would pile up while it is away. */
record SingleDialer(Endpoint endpoint) implements Dialer {
    @Override
    public Connection dial(String session, Connection.Receiver receiver) {
        return Connection.openMain(endpoint, receiver);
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
