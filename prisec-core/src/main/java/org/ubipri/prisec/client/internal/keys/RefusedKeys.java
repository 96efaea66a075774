package org.ubipri.prisec.client.internal.keys;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.LinkReply.UnusedIds;
import org.ubipri.prisec.spi.util.TokenBucket;

/**
 * The key ids that a reader has been refused. A refusal applies to the messages that had arrived when the request was
 * made. It applies to later ones for a second, and in a flood for up to a minute.
 */
final class RefusedKeys {
    private static final int KEPT = 10_000;
    private static final long FRESH_MILLIS = 1000;
    private static final long LONGEST_MILLIS = 60_000;
    private static final int REPEATS_PER_SECOND = 5;
    private static final int REPEAT_BURST = 50;

    private final LinkClient link;
    private final TokenBucket repeats;
    private final TreeMap<Long, Refusal> byFirstId = new TreeMap<>();

    private record Refusal(long lastId, Reason reason, long lastArrival, long answeredAt, boolean mayBeIssuedLater) {}

    RefusedKeys(LinkClient link) {
        this.link = link;
        this.repeats = new TokenBucket(REPEATS_PER_SECOND, REPEAT_BURST, link.now());
    }

    /** Null if the key service must be asked. */
    @Nullable
    Reason of(long keyId, long arrival) {
        long id = UnusedIds.placeOf(keyId);
        Map.Entry<Long, Refusal> entry = byFirstId.floorEntry(id);
        if (entry == null || entry.getValue().lastId() < id) {
            return null;
        }
        Refusal refusal = entry.getValue();
        if (arrival <= refusal.lastArrival()) {
            return refusal.reason();
        }
        if (refusal.mayBeIssuedLater()) {
            return null;
        }
        long age = link.now() - refusal.answeredAt();
        if (age < FRESH_MILLIS || (age < LONGEST_MILLIS && !repeats.tryTake(link.now()))) {
            return refusal.reason();
        }
        byFirstId.remove(entry.getKey());
        return null;
    }

    void add(long keyId, Reason reason, @Nullable UnusedIds unused, long lastArrival) {
        long id = UnusedIds.placeOf(keyId);
        UnusedIds ids = unused != null && unused.first() <= id && id <= unused.last() ? unused : new UnusedIds(id, id);
        boolean mayBeIssuedLater = reason == Reason.UNKNOWN_KEY && (unused == null || ids.last() == Long.MAX_VALUE);
        byFirstId.subMap(ids.first(), true, ids.last(), true).clear();
        if (byFirstId.size() >= KEPT) {
            byFirstId.pollFirstEntry();
        }
        byFirstId.put(ids.first(), new Refusal(ids.last(), reason, lastArrival, link.now(), mayBeIssuedLater));
    }

    void clear() {
        byFirstId.clear();
    }
}
