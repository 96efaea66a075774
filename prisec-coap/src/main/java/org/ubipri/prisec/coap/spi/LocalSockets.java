package org.ubipri.prisec.coap.spi;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One UDP port on every address of this machine: a socket for each address that is known, and a wildcard one that holds
 * the port and gets the rest. A key's attachment is its socket's address as text, or null for the wildcard. Until the
 * first {@link #refresh} there is only that one, which may also be bound to a single address.
 */
final class LocalSockets implements Closeable {
    private static final Logger LOG = Logger.getLogger(LocalSockets.class.getName());

    // Linux takes all of 127.0.0.0/8 for its own, and lists only 127.0.0.1.
    private static final int USUAL_LOOPBACK_HOSTS = 9;
    private static final byte[] DEBIAN_HOST_NAME = {127, 0, 1, 1};
    private static final int MOST_LOOPBACKS = 512;

    private final Selector selector;
    private final int receiveBufferBytes;
    private final DatagramChannel wildcard;
    private final Set<InetAddress> loopbacks = new LinkedHashSet<>();

    /** By text, since equal link-local addresses on two interfaces differ only there. */
    private final Map<String, DatagramChannel> sockets = new ConcurrentHashMap<>();

    LocalSockets(InetSocketAddress bind, Selector selector, int receiveBufferBytes) throws IOException {
        this.selector = selector;
        this.receiveBufferBytes = receiveBufferBytes;
        loopbacks.add(InetAddress.getByAddress(DEBIAN_HOST_NAME));
        addLoopbacks(USUAL_LOOPBACK_HOSTS);
        wildcard = open(bind, null);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) wildcard.socket().getLocalSocketAddress();
    }

    /** The wildcard socket, from which the system chooses the source, if that address has none. */
    DatagramChannel at(@Nullable String address) {
        return address == null ? wildcard : sockets.getOrDefault(address, wildcard);
    }

    /** A local program has sent to an address with no socket. That is likely its own, or one near 127.0.0.1. */
    void expectMoreFrom(InetAddress loopbackPeer) throws IOException {
        if (loopbacks.size() < MOST_LOOPBACKS) {
            loopbacks.add(loopbackPeer);
            addLoopbacks(254);
        }
    }

    /** Follows the addresses that the machine has now. One that cannot be bound yet is tried again the next time. */
    void refresh() throws IOException {
        Map<String, InetAddress> missing = new HashMap<>();
        presentAddresses().forEach(address -> missing.put(address.getHostAddress(), address));
        for (Map.Entry<String, DatagramChannel> socket : new HashMap<>(sockets).entrySet()) {
            if (missing.remove(socket.getKey()) == null) {
                sockets.remove(socket.getKey());
                socket.getValue().close();
            }
        }
        if (missing.isEmpty()) {
            return;
        }
        // Only for this moment, or any program could bind the port too and take its datagrams.
        wildcard.socket().setReuseAddress(true);
        try {
            missing.forEach(this::add);
        } finally {
            wildcard.socket().setReuseAddress(false);
        }
    }

    @Override
    public void close() throws IOException {
        for (DatagramChannel socket : sockets.values()) {
            socket.close();
        }
        wildcard.close();
    }

    private void add(String name, InetAddress address) {
        try {
            sockets.put(name, open(new InetSocketAddress(address, address().getPort()), name));
        } catch (IOException e) {
            LOG.log(Level.FINE, "CoAP has no socket of its own on " + name, e);
        }
    }

    private DatagramChannel open(InetSocketAddress bind, @Nullable String name) throws IOException {
        DatagramChannel channel = DatagramChannel.open();
        try {
            channel.socket().setReuseAddress(name != null);
            channel.socket().bind(bind);
            channel.socket().setReuseAddress(false);
            channel.socket().setReceiveBufferSize(receiveBufferBytes);
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, name);
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private List<InetAddress> presentAddresses() throws IOException {
        List<InetAddress> addresses = new ArrayList<>(loopbacks);
        Enumeration<NetworkInterface> interfaces = NetworkInterface.getNetworkInterfaces();
        while (interfaces != null && interfaces.hasMoreElements()) {
            addresses.addAll(Collections.list(interfaces.nextElement().getInetAddresses()));
        }
        return addresses;
    }

    private void addLoopbacks(int lastHost) throws IOException {
        for (int host = 1; host <= lastHost; host++) {
            loopbacks.add(InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) host}));
        }
    }
}
