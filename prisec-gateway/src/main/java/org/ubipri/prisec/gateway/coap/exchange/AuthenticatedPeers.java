package org.ubipri.prisec.gateway.coap.exchange;

import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.spi.link.HeapPlan;
import org.ubipri.prisec.keys.spi.store.SequenceWindow;
import org.ubipri.prisec.spi.protocol.RequestHeader;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Remembers which device last sent a new, authentic request from each address. That gives no right, only a share of
 * memory that unauthenticated clients cannot take away.
 */
public final class AuthenticatedPeers {
    private static final int REMEMBERED = HeapPlan.OF_THIS_PROCESS.rows();

    /** So that a device with many sockets cannot have the others forgotten. */
    private static final int ADDRESSES_PER_DEVICE = 16;

    private final Map<InetSocketAddress, String> devices = new LruMap<>(REMEMBERED);
    private final Map<String, Set<InetSocketAddress>> addresses = new LruMap<>(REMEMBERED);
    private final Map<Run, SequenceWindow> sequences = new LruMap<>(REMEMBERED);

    private record Run(long deviceNumber, long run) {}

    public @Nullable String deviceAt(InetSocketAddress peer) {
        return devices.get(peer);
    }

    /** For a request that cannot have been a replay. */
    public void note(InetSocketAddress peer, String device) {
        if (device.equals(devices.put(peer, device))) {
            return;
        }
        Set<InetSocketAddress> oldestFirst = addresses.computeIfAbsent(device, any -> new LinkedHashSet<>());
        oldestFirst.add(peer);
        if (oldestFirst.size() > ADDRESSES_PER_DEVICE) {
            InetSocketAddress oldest = oldestFirst.iterator().next();
            oldestFirst.remove(oldest);
            devices.remove(oldest, device);
        }
    }

    /** For an authentic request on the link. Returns false if it has come before, or is too old to tell. */
    public boolean noteIfNew(InetSocketAddress peer, String device, RequestHeader request) {
        Run run = new Run(request.deviceNumber(), request.run());
        Optional<SequenceWindow> seen =
                sequences.getOrDefault(run, SequenceWindow.NONE).adding(request.sequence(), 0);
        seen.ifPresent(window -> {
            sequences.put(run, window);
            note(peer, device);
        });
        return seen.isPresent();
    }
}
