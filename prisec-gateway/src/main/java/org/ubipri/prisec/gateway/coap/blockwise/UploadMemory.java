package org.ubipri.prisec.gateway.coap.blockwise;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.spi.BlockwiseBody;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;

/**
 * The memory budget for bodies that have partly arrived. Those of unauthenticated clients are evicted for anyone, the
 * longest idle first. A device's is safe while blocks keep coming, and a device may hold half of the budget.
 */
final class UploadMemory {
    /** An estimate from above of a key with the longest topic, and the objects around it. */
    private static final int ENTRY_BYTES = 4096;

    private static final Duration EVICTABLE_AFTER = Duration.ofSeconds(5);

    private final CoapLimits limits;

    // In each, the body that has been idle longest comes first.
    private final Map<Object, Partial> unauthenticated = new LinkedHashMap<>();
    private final Map<Object, Partial> authenticated = new LinkedHashMap<>();

    private final Map<String, Long> heldBy = new HashMap<>();
    private long bytes;

    /** A known device gets room for what it has {@code announced} at once, so that it is refused early or never. */
    record Partial(@Nullable String device, BlockwiseBody body, int announced, long heardAt) {
        int weight() {
            return ENTRY_BYTES + Math.max(body.capacity(), device == null ? 0 : announced);
        }
    }

    UploadMemory(CoapLimits limits) {
        this.limits = limits;
    }

    boolean tryPut(Object key, Partial partial) {
        boolean reserved = tryReserve(partial.device(), partial.weight());
        if (reserved) {
            (partial.device() == null ? unauthenticated : authenticated).put(key, partial);
        }
        return reserved;
    }

    @Nullable
    Partial remove(Object key) {
        Partial removed = authenticated.containsKey(key) ? authenticated.remove(key) : unauthenticated.remove(key);
        if (removed != null) {
            release(removed.device(), removed.weight());
        }
        return removed;
    }

    boolean tryReserve(@Nullable String device, int weight) {
        while (device != null && heldBy.getOrDefault(device, 0L) + weight > limits.uploadBytes() / 2) {
            if (!dropFirst(authenticated, EVICTABLE_AFTER, partial -> device.equals(partial.device()))) {
                return false;
            }
        }
        while (bytes + weight > limits.uploadBytes()) {
            if (!unauthenticated.isEmpty()) {
                remove(unauthenticated.keySet().iterator().next());
            } else if (device == null || !dropFirst(authenticated, EVICTABLE_AFTER, any -> true)) {
                return false;
            }
        }
        bytes += weight;
        if (device != null) {
            heldBy.merge(device, (long) weight, Long::sum);
        }
        return true;
    }

    void release(@Nullable String device, int weight) {
        bytes -= weight;
        if (device != null) {
            heldBy.computeIfPresent(device, (same, held) -> held == weight ? null : held - weight);
        }
    }

    void sweep() {
        boolean dropped = true;
        while (dropped) {
            dropped = dropFirst(unauthenticated, limits.stall(), any -> true)
                    || dropFirst(authenticated, limits.stall(), any -> true);
        }
    }

    private boolean dropFirst(Map<Object, Partial> partials, Duration silence, Predicate<Partial> fits) {
        Object first = partials.entrySet().stream()
                .takeWhile(
                        entry -> CoapLimits.hasPassed(silence, entry.getValue().heardAt()))
                .filter(entry -> fits.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
        return first != null && remove(first) != null;
    }
}
