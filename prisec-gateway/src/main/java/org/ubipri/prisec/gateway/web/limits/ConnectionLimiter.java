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
 * out. Here the newcomer gets in, at the cost of the network or the token that has the most.
 */
public final class ConnectionLimiter {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimiter.class);
    private static final ThreadLocal<SocketChannel> IN_HAND = new ThreadLocal<>();

    private final Set<SocketChannel> inCall = ConcurrentHashMap.newKeySet();
    private final FairSlots<SocketChannel> strangers;
    private final FairSlots<SocketChannel> known;
    private final Counter cut;

    public ConnectionLimiter(int capacity, MeterRegistry meters) {
        // A stranger that holds a worker has no more claim to stay than one that is silent.
        strangers = new FairSlots<>(capacity, socket -> !socket.isOpen(), socket -> false);
        known = new FairSlots<>(capacity, socket -> !socket.isOpen(), inCall::contains);
        cut = Counter.builder("prisec.rest.connections.cut")
                .description("HTTP connections closed to make room for others")
                .register(meters);
    }

    public void accepted(SocketChannel socket) {
        strangers.join(socket, Networks.of(socket.socket().getInetAddress())).ifPresent(this::cut);
    }

    /** Runs a worker's turn on a connection. */
    public void serve(SocketChannel socket, Runnable turn) {
        IN_HAND.set(socket);
        inCall.add(socket);
        try {
            turn.run();
        } finally {
            IN_HAND.remove();
            inCall.remove(socket);
        }
    }

    /** The connection that this thread serves has shown a valid token. */
    public void vouch(String tokenId) {
        SocketChannel socket = IN_HAND.get();
        if (socket != null) {
            strangers.leave(socket);
            known.join(socket, tokenId).ifPresent(this::cut);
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
