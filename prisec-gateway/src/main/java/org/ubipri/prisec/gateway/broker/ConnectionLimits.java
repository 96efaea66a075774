package org.ubipri.prisec.gateway.broker;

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
 * Bounds the connections that have yet to log in, and those of each device. A newcomer is never refused, or idle
 * connections could keep everyone out: an older one goes instead. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class ConnectionLimits {
    private static final int MOST_PER_DEVICE = 128;
    private static final long MOST_BYTES = 8 << 20;

    private final int mostWaiting;
    private final RefusedConnections refusals;

    // The oldest comes first in each set, and of addresses with as many connections.
    private final Map<String, Set<Channel>> byAddress = new LinkedHashMap<>();
    private final Map<String, Set<Channel>> byDevice = new HashMap<>();

    private final Map<Channel, Guest> waiting = new HashMap<>();
    private long bytes;

    private record Guest(String address, int bytes) {}

    ConnectionLimits(int mostWaiting, RefusedConnections refusals) {
        this.mostWaiting = mostWaiting;
        this.refusals = refusals;
    }

    /** At the limit, the address with the most connections loses its oldest. */
    void enter(Channel channel) {
        if (channel.remoteAddress() instanceof InetSocketAddress peer) {
            hangUp(add(channel, Networks.of(peer.getAddress())));
            channel.closeFuture().addListener(closed -> leave(channel));
        }
    }

    /** At the limit, the connection that has sent the most goes. */
    void received(Channel channel, int count) {
        hangUp(addBytes(channel, count));
    }

    /** A null device is the gateway itself, which has no limit. */
    void loggedIn(Channel channel, @Nullable String device) {
        leave(channel);
        if (device != null) {
            hangUp(add(device, channel));
            channel.closeFuture().addListener(closed -> remove(byDevice, device, channel));
        }
    }

    private synchronized @Nullable Channel add(Channel channel, String address) {
        Channel displaced = null;
        if (waiting.size() == mostWaiting) {
            displaced = Collections.max(byAddress.values(), comparingInt(Set::size))
                    .iterator()
                    .next();
            leave(displaced);
        }
        waiting.put(channel, new Guest(address, 0));
        byAddress.computeIfAbsent(address, any -> new LinkedHashSet<>()).add(channel);
        return displaced;
    }

    private synchronized @Nullable Channel add(String device, Channel channel) {
        Set<Channel> channels = byDevice.computeIfAbsent(device, any -> new LinkedHashSet<>());
        channels.add(channel);
        Channel displaced =
                channels.size() > MOST_PER_DEVICE ? channels.iterator().next() : null;
        channels.remove(displaced);
        return displaced;
    }

    private synchronized @Nullable Channel addBytes(Channel channel, int count) {
        if (waiting.computeIfPresent(channel, (same, guest) -> new Guest(guest.address(), guest.bytes() + count))
                != null) {
            bytes += count;
        }
        if (bytes <= MOST_BYTES) {
            return null;
        }
        Channel heaviest = Collections.max(
                        waiting.entrySet(),
                        comparingInt(entry -> entry.getValue().bytes()))
                .getKey();
        leave(heaviest);
        return heaviest;
    }

    private synchronized void leave(Channel channel) {
        Guest guest = waiting.remove(channel);
        if (guest != null) {
            bytes -= guest.bytes();
            remove(byAddress, guest.address(), channel);
        }
    }

    private synchronized <K> void remove(Map<K, Set<Channel>> groups, K key, Channel channel) {
        groups.computeIfPresent(key, (same, group) -> group.remove(channel) && group.isEmpty() ? null : group);
    }

    private void hangUp(@Nullable Channel displaced) {
        if (displaced != null) {
            refusals.count(RefusedConnections.Cause.TOO_MANY);
            displaced.close();
        }
    }
}
