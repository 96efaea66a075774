package org.ubipri.prisec.mqtt.spi.client;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.options.Will;

/** How a client's link, subscriptions and will are spread over connections. */
interface ConnectionLayout {
    /** The one that carries requests and publications. */
    ReconnectingConnection link();

    /** A request is about to be sent. */
    default void expectReply() {}

    /** A filter has been added. Never blocks. */
    default void subscribing() {}

    /** Blocks until the broker has the will, which it then keeps current. */
    void setWill(Will will);

    /** What keeps a connection from working, if that is known. */
    @Nullable
    PrisecException lastRefusal();

    void close();
}
