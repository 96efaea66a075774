package org.ubipri.prisec.mqtt.spi.connection;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.mqtt.internal.codec.Packet;
import org.ubipri.prisec.mqtt.internal.codec.PacketCodec.Encoded;
import org.ubipri.prisec.mqtt.internal.codec.PacketProperties;
import org.ubipri.prisec.mqtt.internal.codec.ReasonCode;
import org.ubipri.prisec.mqtt.internal.codec.Refusal;
import org.ubipri.prisec.mqtt.spi.options.BrokerCapabilities;

/** One connection's requests, from their sending to their outcome. It calls no completion under its lock. Thread-safe. */
final class InFlight {
    private static final int LAST_ID = 65_535;

    private final Endpoint endpoint;
    private final BrokerCapabilities capabilities;
    private final Outbox outbox;
    private final HangUpTracker hangUps;
    private final OverlappingFilters overlaps;
    private final Map<Integer, Entry> pending = new LinkedHashMap<>();
    private final Queue<Completion> unwritten = new ArrayDeque<>();

    /** Those that wait so that a request that the {@link HangUpTracker} suspects can go alone. */
    private final Queue<Held> held = new ArrayDeque<>();

    private int lastId;
    private int sent;
    private boolean suspectIsOut;
    private boolean ended;

    private record Entry(SentPacket request, int qos, Completion completion) {}

    private record Held(SentPacket request, Encoded packet, boolean answered) {}

    InFlight(Endpoint endpoint, BrokerCapabilities capabilities, Outbox outbox, OverlappingFilters overlaps) {
        this.overlaps = overlaps;
        this.endpoint = endpoint;
        this.capabilities = capabilities;
        this.outbox = outbox;
        this.hangUps = endpoint.hangUps();
    }

    /** {@code encoder} is given the packet's id, which is 0 for a publication at QoS 0. */
    void send(SentPacket request, int qos, IntFunction<Encoded> encoder, Completion completion) {
        boolean answered = qos > 0 || request.kind() == SentPacket.Kind.SUBSCRIBE;
        Refusal refusal = hangUps.refusalOf(request);
        synchronized (this) {
            if (refusal == null && !ended && pending.size() + unwritten.size() < endpoint.window()) {
                do {
                    lastId = lastId % LAST_ID + 1;
                } while (pending.containsKey(lastId));
                Encoded packet = encoder.apply(answered ? lastId : 0);
                refusal = refusalInAdvance(request, qos, (long) packet.head().length + packet.payload().length);
                if (refusal == null) {
                    if (answered) {
                        pending.put(lastId, new Entry(request, qos, completion));
                    } else {
                        unwritten.add(completion);
                    }
                    if (request.kind() == SentPacket.Kind.SUBSCRIBE) {
                        overlaps.subscribing(request.topic());
                    }
                    held.add(new Held(request, packet, answered));
                    release();
                    return;
                }
            }
        }
        fail(request, completion, refusal);
    }

    /** Why the broker would hang up on this, by what it has announced, or null. */
    private @Nullable Refusal refusalInAdvance(SentPacket request, int qos, long packetBytes) {
        String topic = request.topic();
        if (packetBytes > capabilities.largestPacket()) {
            return Refusal.tooLarge(packetBytes, capabilities.largestPacket());
        }
        if (request.kind() == SentPacket.Kind.UNSUBSCRIBE) {
            return null;
        }
        if (qos > capabilities.maximumQos()) {
            return Refusal.announced(ReasonCode.QOS_NOT_SUPPORTED);
        }
        if (request.kind() == SentPacket.Kind.RETAIN && !capabilities.retain()) {
            return Refusal.announced(ReasonCode.RETAIN_NOT_SUPPORTED);
        }
        if (!capabilities.sharedSubscriptions() && topic.startsWith("$share/")) {
            return Refusal.announced(ReasonCode.SHARED_SUBSCRIPTIONS_NOT_SUPPORTED);
        }
        if (!capabilities.wildcards() && (topic.contains("+") || topic.contains("#"))) {
            return Refusal.announced(ReasonCode.WILDCARD_SUBSCRIPTIONS_NOT_SUPPORTED);
        }
        return null;
    }

    private void release() {
        while (!suspectIsOut && !held.isEmpty()) {
            Held next = held.element();
            boolean suspect = next.answered() && hangUps.isSuspect(next.request());
            if (suspect && sent > 0) {
                return;
            }
            suspectIsOut = suspect;
            sent += next.answered() ? 1 : 0;
            outbox.add(held.remove().packet());
        }
    }

    /** So many publications at QoS 0 are on the socket. */
    void onWritten(int count) {
        for (int i = 0; i < count; i++) {
            Completion completion;
            synchronized (this) {
                completion = unwritten.poll();
            }
            if (completion != null) {
                completion.completed(true);
            }
        }
    }

    /** For a PUBACK, a SUBACK or an UNSUBACK. */
    void onAnswer(Packet packet) {
        boolean mqtt5 = endpoint.address().mqtt5();
        boolean puback = packet.type() == Packet.PUBACK;
        int id = packet.nextShort();
        PacketProperties properties = mqtt5 && !puback ? packet.nextProperties() : PacketProperties.NONE;
        // The embedded broker gives a PUBACK its reason on MQTT 3.1.1 too.
        int code = packet.nextCode();
        properties = mqtt5 && puback ? packet.lastProperties() : properties;
        Entry entry;
        synchronized (this) {
            entry = pending.remove(id);
            if (entry == null) {
                return;
            }
            hangUps.answered(entry.request());
            sent--;
            suspectIsOut = false;
            release();
        }
        if (puback) {
            outbox.publicationAnswered();
        } else if (packet.type() == Packet.UNSUBACK) {
            overlaps.unsubscribed(entry.request().topic());
        } else if (code < Packet.FIRST_REFUSAL) {
            // Again, in case the answer to an earlier UNSUBSCRIBE has come between.
            overlaps.subscribing(entry.request().topic());
        }
        if (code >= Packet.FIRST_REFUSAL) {
            fail(
                    entry.request(),
                    entry.completion(),
                    mqtt5 || puback ? Refusal.ofRequest(code, properties) : Refusal.OF_MQTT3_SUBACK);
        } else if (packet.type() == Packet.SUBACK && code < entry.qos()) {
            fail(entry.request(), entry.completion(), Refusal.announced(ReasonCode.QOS_NOT_SUPPORTED));
        } else {
            entry.completion().completed(true);
        }
    }

    synchronized boolean awaitsAnswer() {
        return !pending.isEmpty();
    }

    /**
     * Fails what is unanswered, in the order that it was sent. Returns whether the broker ended the connection to refuse
     * one of them.
     */
    boolean end(boolean hungUp, @Nullable Refusal disconnect) {
        List<Entry> unanswered;
        List<Completion> unsent;
        List<SentPacket> out = new ArrayList<>();
        synchronized (this) {
            ended = true;
            unanswered = new ArrayList<>(pending.values());
            unsent = new ArrayList<>(unwritten);
            for (Entry entry : unanswered.subList(0, Math.min(sent, unanswered.size()))) {
                out.add(entry.request());
            }
            pending.clear();
            unwritten.clear();
            held.clear();
        }
        Refusal refusal = hungUp ? hangUps.onHangUp(out, disconnect) : null;
        for (int i = 0; i < unanswered.size(); i++) {
            fail(unanswered.get(i).request(), unanswered.get(i).completion(), i == 0 ? refusal : null);
        }
        for (Completion completion : unsent) {
            completion.completed(false);
        }
        return refusal != null;
    }

    private void fail(SentPacket request, Completion completion, @Nullable Refusal refusal) {
        if (refusal == null) {
            completion.completed(false);
        } else {
            String message = "the broker at " + endpoint.address() + " refuses " + request + ": " + refusal.words();
            completion.refused(
                    refusal.overQuota()
                            ? new QuotaExceededException(message)
                            : new PrisecException(refusal.reason(), message));
        }
    }
}
