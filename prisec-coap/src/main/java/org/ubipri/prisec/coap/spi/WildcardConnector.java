package org.ubipri.prisec.coap.spi;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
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
import org.ubipri.prisec.spi.util.DaemonThreads;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Serves on 0.0.0.0 or ::, and answers from the address that was asked (RFC 7252, 5.3.2). Java can neither read a
 * datagram's destination nor choose its source, so both come from the socket, of which each address has its own.
 */
final class WildcardConnector implements Connector {
    private static final Logger LOG = Logger.getLogger(WildcardConnector.class.getName());

    private static final long REFRESH_MILLIS = 5000;

    /** After a datagram to the wildcard socket: before its retransmission, but not for each one of a flood. */
    private static final long EARLY_REFRESH_MILLIS = 200;

    private static final int MOST_WILDCARD_PEERS = 1024;
    private static final int DATAGRAMS_PER_SELECT = 64;
    private static final int MOST_SEND_WAITS = 1000;

    private final Configuration config;
    private final Backpressure backpressure;
    private final BlockingQueue<RawData> outgoing;
    private final Thread receiver = DaemonThreads.named("prisec-coap-in").newThread(this::receiveAll);
    private final Thread sender = DaemonThreads.named("prisec-coap-out").newThread(this::sendAll);

    /** Where the retransmission came to, for peers whose request came to the wildcard socket. */
    private final Map<InetSocketAddress, @Nullable String> wildcardPeers =
            Collections.synchronizedMap(new LruMap<>(MOST_WILDCARD_PEERS));

    private volatile InetSocketAddress address;
    private volatile boolean running;
    private @Nullable RawDataChannel inbox;
    private @Nullable Selector selector;
    private @Nullable LocalSockets sockets;
    private long refreshMillis = REFRESH_MILLIS;

    WildcardConnector(InetSocketAddress bind, Configuration config, Backpressure backpressure) {
        this.address = bind;
        this.config = config;
        this.backpressure = backpressure;
        this.outgoing = new LinkedBlockingQueue<>(config.get(UdpConfig.UDP_CONNECTOR_OUT_CAPACITY));
    }

    /** Only once. */
    @Override
    public void start() throws IOException {
        selector = Selector.open();
        sockets = new LocalSockets(address, selector, config.get(UdpConfig.UDP_RECEIVE_BUFFER_SIZE));
        address = sockets.address();
        refresh();
        running = true;
        receiver.start();
        sender.start();
    }

    @Override
    public void stop() {
        running = false;
        receiver.interrupt();
        sender.interrupt();
        try {
            receiver.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        // The selector first, or the sockets would keep their port until it next selects.
        try (LocalSockets closedLast = sockets;
                Selector closedFirst = selector) {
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

    private void receiveAll() {
        Selector ready = requireNonNull(selector);
        // One byte more shows a datagram that was cut short.
        byte[] space = new byte[config.get(UdpConfig.UDP_DATAGRAM_SIZE) + 1];
        long refreshedAt = System.nanoTime();
        while (running) {
            try {
                long left = refreshMillis - NANOSECONDS.toMillis(System.nanoTime() - refreshedAt);
                if (left <= 0) {
                    refreshedAt = System.nanoTime();
                    refresh();
                    continue;
                }
                ready.selectedKeys().clear();
                ready.select(left);
                for (SelectionKey key : ready.selectedKeys()) {
                    receive((DatagramChannel) key.channel(), (String) key.attachment(), space);
                }
            } catch (IOException | RuntimeException e) {
                LOG.log(running ? Level.WARNING : Level.FINE, "A CoAP datagram could not be received", e);
            }
        }
    }

    private void refresh() {
        refreshMillis = REFRESH_MILLIS;
        try {
            requireNonNull(sockets).refresh();
        } catch (IOException e) {
            LOG.log(Level.FINE, "This machine's addresses could not be listed", e);
        }
    }

    private void receive(DatagramChannel socket, @Nullable String local, byte[] space) throws IOException {
        for (int taken = 0; taken < DATAGRAMS_PER_SELECT; taken++) {
            ByteBuffer buffer = ByteBuffer.wrap(space);
            InetSocketAddress peer = (InetSocketAddress) socket.receive(buffer);
            if (peer == null) {
                return;
            }
            if (peer.getPort() != 0 && buffer.hasRemaining()) {
                byte[] bytes = Arrays.copyOf(space, buffer.position());
                RawData datagram =
                        RawData.inbound(bytes, contextOf(peer, local), false, ClockUtil.nanoRealtime(), address);
                backpressure.admit(bytes.length, () -> requireNonNull(inbox).receiveData(datagram));
            }
        }
    }

    private EndpointContext contextOf(InetSocketAddress peer, @Nullable String local) throws IOException {
        if (local == null || wildcardPeers.containsKey(peer)) {
            wildcardPeers.put(peer, local);
        }
        if (local == null) {
            refreshMillis = EARLY_REFRESH_MILLIS;
            if (peer.getAddress().isLoopbackAddress()) {
                requireNonNull(sockets).expectMoreFrom(peer.getAddress());
            }
        }
        return new ArrivalContext(peer, local);
    }

    private void sendAll() {
        try {
            while (running) {
                RawData message = outgoing.take();
                try {
                    transmit(message);
                    message.onSent();
                } catch (IOException | RuntimeException e) {
                    message.onError(e);
                }
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private void transmit(RawData message) throws IOException, InterruptedException {
        InetSocketAddress peer = message.getInetSocketAddress();
        String local = ArrivalContext.localAddressOf(message.getEndpointContext());
        DatagramChannel socket = requireNonNull(sockets).at(local == null ? wildcardPeers.get(peer) : local);
        message.onContextEstablished(message.getEndpointContext());
        // A socket that a selector watches cannot wait for room in its buffer by itself.
        for (int waits = 0; socket.send(ByteBuffer.wrap(message.getBytes()), peer) == 0; waits++) {
            if (waits == MOST_SEND_WAITS) {
                throw new IOException("the network takes no datagrams");
            }
            MILLISECONDS.sleep(1);
        }
    }
}
