package org.ubipri.prisec.gateway.broker.network;

import static java.util.Comparator.comparingInt;

import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.peers.Networks;

/**
 * Limits the number of unauthenticated connections, and that of each device's connections. At a limit it closes an
 * older connection and never the new one, or idle connections could keep everyone out. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class ConnectionLimits {
    private static final int MAX_PER_DEVICE = 128;
    private static final long MAX_BYTES = 8 << 20;

    private final int maxWaiting;
    private final RefusedConnections refusals;

    // The oldest comes first in each set, and of addresses with as many connections.
    private final Map<String, Set<Channel>> byAddress = new LinkedHashMap<>();
    private final Map<String, Set<Channel>> byDevice = new HashMap<>();

    private final Map<Channel, Unauthenticated> waiting = new HashMap<>();
    private long bytes;

    private record Unauthenticated(String address, int bytes) {}

    ConnectionLimits(int maxWaiting, RefusedConnections refusals) {
        this.maxWaiting = maxWaiting;
        this.refusals = refusals;
    }

    /** At the limit, it closes the oldest connection of the address that has the most. */
    void enter(Channel channel) {
        if (channel.remoteAddress() instanceof InetSocketAddress peer) {
            evict(add(channel, Networks.of(peer.getAddress())));
            channel.closeFuture().addListener(closed -> leave(channel));
        }
    }

    /** At the limit, it closes the connection that has sent the most. */
    void received(Channel channel, int count) {
        evict(addBytes(channel, count));
    }

    /** A null device is the gateway itself, which has no limit. */
    void loggedIn(Channel channel, @Nullable String device) {
        leave(channel);
        if (device != null) {
            evict(add(device, channel));
            channel.closeFuture().addListener(closed -> remove(byDevice, device, channel));
        }
    }

    private synchronized @Nullable Channel add(Channel channel, String address) {
        Channel evicted = null;
        if (waiting.size() == maxWaiting) {
            evicted = Collections.max(byAddress.values(), comparingInt(Set::size))
                    .iterator()
                    .next();
            leave(evicted);
        }
        waiting.put(channel, new Unauthenticated(address, 0));
        byAddress.computeIfAbsent(address, any -> new LinkedHashSet<>()).add(channel);
        return evicted;
    }

    private synchronized @Nullable Channel add(String device, Channel channel) {
        Set<Channel> channels = byDevice.computeIfAbsent(device, any -> new LinkedHashSet<>());
        channels.add(channel);
        Channel evicted = channels.size() > MAX_PER_DEVICE ? channels.iterator().next() : null;
        channels.remove(evicted);
        return evicted;
    }

    private synchronized @Nullable Channel addBytes(Channel channel, int count) {
        if (waiting.computeIfPresent(
                        channel, (same, entry) -> new Unauthenticated(entry.address(), entry.bytes() + count))
                != null) {
            bytes += count;
        }
        if (bytes <= MAX_BYTES) {
            return null;
        }
        Channel largest = Collections.max(
                        waiting.entrySet(),
                        comparingInt(entry -> entry.getValue().bytes()))
                .getKey();
        leave(largest);
        return largest;
    }

    private synchronized void leave(Channel channel) {
        Unauthenticated entry = waiting.remove(channel);
        if (entry != null) {
            bytes -= entry.bytes();
            remove(byAddress, entry.address(), channel);
        }
    }

    private synchronized <K> void remove(Map<K, Set<Channel>> groups, K key, Channel channel) {
        groups.computeIfPresent(key, (same, group) -> group.remove(channel) && group.isEmpty() ? null : group);
    }

    private void evict(@Nullable Channel evicted) {
        if (evicted != null) {
            refusals.count(RefusedConnections.Cause.TOO_MANY);
            evicted.close();
        }
    }
}
