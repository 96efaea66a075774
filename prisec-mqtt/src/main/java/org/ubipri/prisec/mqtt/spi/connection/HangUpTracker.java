package org.ubipri.prisec.mqtt.spi.connection;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.mqtt.internal.codec.Refusal;
import org.ubipri.prisec.spi.util.LruMap;

/**
 * Finds the request that a broker hangs up on, which is how many refuse one. Sent again among others, it would cost all
 * later ones their connection each time. So what was unanswered at a hang-up goes alone when it is sent again, until it
 * has either been answered or ended enough connections. One serves all connections to a broker. Thread-safe.
 */
public final class HangUpTracker {
    /** A bad network can end one connection, and hardly the next two at the same request. */
    static final int HANG_UPS = 3;

    private static final int HANG_UPS_WITH_A_REASON = 2;
    private static final int MOST_KEPT = 1024;

    /** For this long, requests like a refused one fail without costing a connection. */
    private static final long REMEMBERED_NANOS = SECONDS.toNanos(5);

    private final Map<SentPacket, Integer> hangUps = new LruMap<>(MOST_KEPT);
    private final Map<String, Refused> refusedByTopic = new LruMap<>(MOST_KEPT);

    private record Refused(SentPacket request, Refusal refusal, long at) {}

    synchronized boolean isSuspect(SentPacket request) {
        return !hangUps.isEmpty() && hangUps.containsKey(request);
    }

    synchronized void answered(SentPacket request) {
        if (!hangUps.isEmpty()) {
            hangUps.remove(request);
        }
    }

    /** Null unless one like it, and no larger, has just been refused. */
    synchronized @Nullable Refusal refusalOf(SentPacket request) {
        Refused last = refusedByTopic.get(request.topic());
        return last != null
                        && last.request().kind() == request.kind()
                        && last.request().payloadBytes() <= request.payloadBytes()
                        && System.nanoTime() - last.at() < REMEMBERED_NANOS
                ? last.refusal()
                : null;
    }

    /** {@code disconnect} is the reason of the broker's DISCONNECT. Returns the refusal, once a lone request is the cause. */
    synchronized @Nullable Refusal onHangUp(List<SentPacket> unanswered, @Nullable Refusal disconnect) {
        if (disconnect != null && !disconnect.isPermanent()) {
            return null;
        }
        if (unanswered.size() != 1) {
            for (SentPacket request : unanswered.subList(0, Math.min(unanswered.size(), MOST_KEPT))) {
                hangUps.putIfAbsent(request, 1);
            }
            return null;
        }
        SentPacket request = unanswered.get(0);
        int count = hangUps.getOrDefault(request, 0) + 1;
        hangUps.put(request, count);
        if (count < (disconnect == null ? HANG_UPS : HANG_UPS_WITH_A_REASON)) {
            return null;
        }
        Refusal refusal = disconnect != null
                ? disconnect
                : new Refusal(
                        Reason.BROKER_REFUSED,
                        "it hangs up each time that this is sent; check its ACL, its limits on packets and topics,"
                                + " and whether it allows "
                                + (request.kind() == SentPacket.Kind.RETAIN ? "retained messages" : "QoS 1"));
        refusedByTopic.put(request.topic(), new Refused(request, refusal, System.nanoTime()));
        return refusal;
    }
}
