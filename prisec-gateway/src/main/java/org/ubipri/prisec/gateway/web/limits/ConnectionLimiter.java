package org.ubipri.prisec.gateway.web.limits;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.peers.Networks;

/**
 * Bounds the open connections. At its own limit Tomcat stops accepting, which lets whoever came first shut everyone else
 * out. Here a new connection is always accepted, and one of the address or token that has the most is closed.
 */
public final class ConnectionLimiter {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimiter.class);
    private static final ThreadLocal<SocketChannel> CURRENT = new ThreadLocal<>();

    private final Set<SocketChannel> inCall = ConcurrentHashMap.newKeySet();
    private final FairSlots<SocketChannel> anonymous;
    private final FairSlots<SocketChannel> authenticated;
    private final Counter cut;

    public ConnectionLimiter(int capacity, MeterRegistry meters) {
        // Without a token, a connection that holds a worker is closed as readily as an idle one.
        anonymous = new FairSlots<>(capacity, socket -> !socket.isOpen(), socket -> false);
        authenticated = new FairSlots<>(capacity, socket -> !socket.isOpen(), inCall::contains);
        cut = Counter.builder("prisec.rest.connections.cut")
                .description("HTTP connections closed to make room for others")
                .register(meters);
    }

    public void accepted(SocketChannel socket) {
        anonymous.join(socket, Networks.of(socket.socket().getInetAddress())).ifPresent(this::cut);
    }

    /** Runs a worker's task on a connection. */
    public void serve(SocketChannel socket, Runnable task) {
        CURRENT.set(socket);
        inCall.add(socket);
        try {
            task.run();
        } finally {
            CURRENT.remove();
            inCall.remove(socket);
        }
    }

    /** The connection that this thread serves has shown a valid token. */
    public void markAuthenticated(String tokenId) {
        SocketChannel socket = CURRENT.get();
        if (socket != null) {
            anonymous.leave(socket);
            authenticated.join(socket, tokenId).ifPresent(this::cut);
        }
    }

    /** To Tomcat this is a peer hanging up: it wakes a worker that waits there, and closes the socket itself. */
    private void cut(SocketChannel socket) {
        cut.increment();
        try {
            // Without lingering, the kernel drops what the peer has not taken.
            socket.setOption(StandardSocketOptions.SO_LINGER, 0).shutdownInput().shutdownOutput();
        } catch (IOException e) {
            LOG.debug("The connection had already ended", e);
        }
    }
}
