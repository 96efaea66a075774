package org.ubipri.prisec.client.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentSkipListMap;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.client.Rejection;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.transport.Receipt;

/** A persistent session's messages that wait for the program to subscribe to them. */
public final class MessagesAwaitingSubscription {
    static final long MAX_BYTES = 32 << 20;

    private static final int BYTES_PER_ENTRY = 256;

    private final HandlerDispatcher dispatcher;
    private final Deque<IncomingMessage> waiting = new ArrayDeque<>();

    /** By arrival. They stay here after they are claimed, until their handlers have had them. */
    private final Map<Long, IncomingMessage> unhandled = new ConcurrentSkipListMap<>();

    private long bytes;

    MessagesAwaitingSubscription(HandlerDispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Beyond the bound, the oldest are dropped and reported. */
    void add(IncomingMessage message, Receipt receipt) {
        Runnable done = () -> {
            unhandled.remove(message.arrival());
            message.done().run();
        };
        IncomingMessage kept = message.withDone(done);
        unhandled.put(kept.arrival(), kept);
        waiting.add(kept);
        bytes += sizeOf(kept);
        receipt.postpone();
        while (bytes > MAX_BYTES) {
            IncomingMessage oldest = waiting.remove();
            bytes -= sizeOf(oldest);
            dispatcher.reject(RejectionEvent.message(oldest.topic(), Reason.NO_HANDLER), oldest.done());
        }
    }

    /** Takes out those under a filter, the newest first. */
    List<IncomingMessage> claim(TopicFilter filter) {
        List<IncomingMessage> claimed = new ArrayList<>();
        int count = waiting.size();
        for (int i = 0; i < count; i++) {
            IncomingMessage message = waiting.removeLast();
            if (filter.matches(message.topic())) {
                bytes -= sizeOf(message);
                requireNonNull(message.receipt()).resume();
                claimed.add(message);
            } else {
                waiting.addFirst(message);
            }
        }
        return claimed;
    }

    /** What is lost with a client that has closed, since the broker no longer has it. Any thread may ask. */
    public List<Rejection> losses() {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (IncomingMessage message : unhandled.values()) {
            if (requireNonNull(message.receipt()).isAcknowledged()) {
                counts.merge(message.topic(), 1L, Long::sum);
            }
        }
        List<Rejection> losses = new ArrayList<>();
        counts.forEach((topic, count) ->
                losses.add(new RejectionEvent(topic, Reason.NO_HANDLER, false, OptionalLong.of(count))));
        return losses;
    }

    private static long sizeOf(IncomingMessage message) {
        return BYTES_PER_ENTRY + 2L * message.topic().length() + message.size();
    }
}
