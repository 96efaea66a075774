package org.ubipri.prisec.client.internal.keys;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.LinkReply;
import org.ubipri.prisec.spi.protocol.LinkRequest;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.LruMap;

/** A writer's current keys, one for each scope, and its requests for new ones. */
public final class WriteKeys {
    private static final int KEYS_KEPT = 1000;
    private static final long BUSY_PAUSE_MILLIS = 200;

    private final LinkClient link;
    private final LeasedKeyFactory leases;
    private final Map<TopicFilter, WriteKey> byScope = new LruMap<>(KEYS_KEPT, key -> key.lease.release());
    private final Map<String, LinkClient.Call> askedByTopic = new HashMap<>();

    public WriteKeys(LinkClient link, LeasedKeyFactory leases) {
        this.link = link;
        this.leases = leases;
    }

    @Nullable
    public WriteKey find(String topic, int payloadBytes) {
        for (WriteKey key : byScope.values()) {
            if (key.fits(topic, payloadBytes) && !key.isSpent()) {
                // Looking it up by scope marks it as recently used.
                return byScope.get(key.lease.scope);
            }
        }
        return null;
    }

    /** Requests a key, unless a request is pending. {@code refused} gets BUSY too, but then the request is repeated. */
    public void ask(String topic, int payloadBytes, Consumer<Reason> refused) {
        if (!askedByTopic.containsKey(topic)) {
            askAt(
                    link.now(),
                    new LinkRequest.Write(
                            topic, payloadBytes, leases.batteryPercent(), LinkClient.ABILITIES, LinkClient.DECLARATION),
                    refused);
        }
    }

    public void stopAsking(String topic) {
        LinkClient.Call call = askedByTopic.remove(topic);
        if (call != null) {
            call.cancel();
        }
    }

    public void onHint(long keyId) {
        for (WriteKey key : byScope.values()) {
            if (key.lease.id == keyId) {
                key.lease.onHint();
            }
        }
    }

    /** A database that went back in time issues ids again, and readers then get the newer key. */
    public void onGranted(LeasedKey granted) {
        for (WriteKey key : byScope.values()) {
            if (key.lease.id == granted.id && key.lease.fingerprint != granted.fingerprint) {
                key.lease.supersede();
            }
        }
    }

    public void renewEarly() {
        for (WriteKey key : byScope.values()) {
            if (!key.isSpent()) {
                key.lease.renewEarly();
            }
        }
    }

    public void onReconnect() {
        byScope.values().forEach(key -> key.lease.onReconnect());
    }

    private void askAt(long notBefore, LinkRequest.Write request, Consumer<Reason> refused) {
        askedByTopic.put(
                request.topic(),
                link.askAt(notBefore, request, (reply, sentAt) -> onReply(request, reply, sentAt, refused)));
    }

    private void onReply(LinkRequest.Write request, LinkReply reply, long sentAt, Consumer<Reason> refused) {
        askedByTopic.remove(request.topic());
        try {
            WriteKey key = new WriteKey(leases.accept(reply, sentAt));
            if (!key.fits(request.topic(), request.usualBytes())) {
                throw new BadFrameException(Reason.NO_SUITE);
            }
            byScope.put(key.lease.scope, key);
        } catch (BadFrameException refusal) {
            if (refusal.reason() == Reason.BUSY) {
                askAt(link.now() + BUSY_PAUSE_MILLIS, request, refused);
            }
            refused.accept(refusal.reason());
        }
    }
}
