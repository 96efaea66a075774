package org.ubipri.prisec.mqtt.internal;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.spi.connection.ReconnectingConnection;
import org.ubipri.prisec.mqtt.spi.connection.Will;

/** How a client's link, subscriptions and will are spread over connections. */
interface Lines {
    /** The one that carries requests and publications. */
    ReconnectingConnection link();

    /** A request is about to be sent. */
    default void expectReply() {}

    /** A filter has been added. Never blocks. */
    default void subscribing() {}

    /** Blocks until the broker has the will, which it then keeps current. */
    void leave(Will will);

    /** What keeps a connection from working, if that is known. */
    @Nullable
    PrisecException trouble();

    void close();
}
