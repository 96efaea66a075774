package org.ubipri.prisec.coap.spi;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.UdpConfig;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * A server's sockets, read and written on its node's thread. On 0.0.0.0 or :: it answers from the address that was asked
 * (RFC 7252, 5.3.2). Java can neither read a datagram's destination nor choose its source, so both come from the socket,
 * of which each address then has its own.
 */
final class ServerConnector implements Connector {
    private static final Logger LOG = Logger.getLogger(ServerConnector.class.getName());
    private static final long REFRESH_MILLIS = 5000;

    /** After a datagram to the wildcard socket: before its retransmission, but not for each one of a flood. */
    private static final long EARLY_REFRESH_MILLIS = 200;

    private static final int MOST_WILDCARD_PEERS = 1024;
    private static final int DATAGRAMS_PER_SELECT = 256;
    private static final int MOST_SEND_WAITS = 1000;

    private final Configuration config;
    private final Backpressure backpressure;
    private final EventLoop loop;
    private final boolean onEveryAddress;
    private final BlockingQueue<RawData> outgoing;
    private final AtomicBoolean sendingIsDue = new AtomicBoolean();

    /** One byte more than the largest datagram shows one that was cut short. */
    private final ByteBuffer incoming;

    /** Where the retransmission came to, for peers whose request came to the wildcard socket. */
    private final Map<InetSocketAddress, @Nullable String> wildcardPeers = new LruMap<>(MOST_WILDCARD_PEERS);

    private volatile InetSocketAddress address;
    private volatile boolean running;
    private @Nullable RawDataChannel inbox;
    private @Nullable LocalSockets sockets;
    private boolean earlyRefreshIsDue;
    private int sendWaits;

    ServerConnector(InetSocketAddress bind, Configuration config, Backpressure backpressure, EventLoop loop) {
        this.address = bind;
        this.config = config;
        this.backpressure = backpressure;
        this.loop = loop;
        this.onEveryAddress = !bind.isUnresolved() && bind.getAddress().isAnyLocalAddress();
        this.outgoing = new LinkedBlockingQueue<>(config.get(UdpConfig.UDP_CONNECTOR_OUT_CAPACITY));
        this.incoming = ByteBuffer.allocateDirect(config.get(UdpConfig.UDP_DATAGRAM_SIZE) + 1);
    }

    /** Only once, and not on the loop's thread. */
    @Override
    public void start() throws IOException {
        loop.readWith(this::receive);
        try {
            loop.submit(this::open).get();
        } catch (ExecutionException e) {
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the start was interrupted");
        }
    }

    /** It ends the loop too. */
    @Override
    public synchronized void stop() {
        running = false;
        // The selector first, or the sockets would keep their port until it next selects.
        try (LocalSockets closedLast = sockets;
                Selector closedFirst = loop.selector()) {
            outgoing.clear();
        } catch (IOException e) {
            LOG.log(Level.FINE, "A CoAP socket did not close", e);
        }
    }

    @Override
    public void destroy() {
        stop();
    }

    @Override
    public void send(RawData message) {
        if (!running || !outgoing.offer(message)) {
            message.onError(new IOException("the connector has stopped, or is overloaded"));
        } else if (!sendingIsDue.getAndSet(true)) {
            loop.execute(this::sendWaiting);
        }
    }

    @Override
    public void setRawDataReceiver(RawDataChannel channel) {
        inbox = channel;
    }

    /** Plain UDP has no session that a message could be wrong for. */
    @Override
    public void setEndpointContextMatcher(EndpointContextMatcher matcher) {}

    @Override
    public InetSocketAddress getAddress() {
        return address;
    }

    @Override
    public String getProtocol() {
        return "UDP";
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void processDatagram(DatagramPacket datagram) {
        throw new UnsupportedOperationException("datagrams come only from its own sockets");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A refresh logs its own failures.
    private synchronized InetSocketAddress open() throws IOException {
        sockets = new LocalSockets(address, loop.selector(), config.get(UdpConfig.UDP_RECEIVE_BUFFER_SIZE));
        address = sockets.address();
        running = true;
        if (onEveryAddress) {
            refresh();
            loop.scheduleWithFixedDelay(this::refresh, REFRESH_MILLIS, REFRESH_MILLIS, MILLISECONDS);
        }
        return address;
    }

    /** Under the lock, so that no socket opens after the stop. */
    private synchronized void refresh() {
        earlyRefreshIsDue = false;
        try {
            if (running) {
                requireNonNull(sockets).refresh();
            }
        } catch (IOException | RuntimeException e) {
            LOG.log(Level.FINE, "This machine's addresses could not be listed", e);
        }
    }

    private void receive(SelectionKey key) {
        try {
            for (int taken = 0; taken < DATAGRAMS_PER_SELECT; taken++) {
                ByteBuffer buffer = incoming.duplicate();
                InetSocketAddress peer = (InetSocketAddress) ((DatagramChannel) key.channel()).receive(buffer);
                if (peer == null) {
                    return;
                }
                if (peer.getPort() != 0 && buffer.hasRemaining()) {
                    admit(buffer.position(), contextOf(peer, (String) key.attachment()));
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.log(running ? Level.WARNING : Level.FINE, "A CoAP datagram could not be received", e);
        }
    }

    private void admit(int length, EndpointContext source) {
        byte[] bytes = new byte[length];
        incoming.duplicate().get(bytes);
        RawData datagram = RawData.inbound(bytes, source, false, ClockUtil.nanoRealtime(), address);
        backpressure.admit(bytes.length, () -> requireNonNull(inbox).receiveData(datagram));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A refresh logs its own failures.
    private EndpointContext contextOf(InetSocketAddress peer, @Nullable String local) throws IOException {
        boolean cameToWildcard = onEveryAddress && local == null;
        if (cameToWildcard || wildcardPeers.containsKey(peer)) {
            wildcardPeers.put(peer, local);
        }
        if (cameToWildcard && peer.getAddress().isLoopbackAddress()) {
            requireNonNull(sockets).expectMoreFrom(peer.getAddress());
        }
        if (cameToWildcard && !earlyRefreshIsDue) {
            earlyRefreshIsDue = true;
            loop.schedule(this::refresh, EARLY_REFRESH_MILLIS, MILLISECONDS);
        }
        return new ArrivalContext(peer, local);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each message hears of its own failure.
    private void sendWaiting() {
        sendingIsDue.set(false);
        for (RawData message = outgoing.peek(); message != null; message = outgoing.peek()) {
            try {
                if (!transmit(message)) {
                    sendingIsDue.set(true);
                    loop.schedule(this::sendWaiting, 1, MILLISECONDS);
                    return;
                }
                message.onSent();
            } catch (IOException | RuntimeException e) {
                message.onError(e);
            }
            sendWaits = 0;
            outgoing.poll();
        }
    }

    /** Returns false if the socket's buffer has no room for now. */
    private boolean transmit(RawData message) throws IOException {
        InetSocketAddress peer = message.getInetSocketAddress();
        String local = ArrivalContext.localAddressOf(message.getEndpointContext());
        DatagramChannel socket = requireNonNull(sockets).at(local == null ? wildcardPeers.get(peer) : local);
        if (sendWaits == 0) {
            message.onContextEstablished(message.getEndpointContext());
        }
        if (socket.send(ByteBuffer.wrap(message.getBytes()), peer) > 0) {
            return true;
        }
        if (++sendWaits > MOST_SEND_WAITS) {
            throw new IOException("the network takes no datagrams");
        }
        return false;
    }
}
