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
public final class Unclaimed {
    static final long MAX_BYTES = 32 << 20;

    private static final int BYTES_PER_ENTRY = 256;

    private final Application application;
    private final Deque<Incoming> waiting = new ArrayDeque<>();

    /** By arrival. They stay here after they are claimed, until their handlers have had them. */
    private final Map<Long, Incoming> unhandled = new ConcurrentSkipListMap<>();

    private long bytes;

    Unclaimed(Application application) {
        this.application = application;
    }

    /** Beyond the bound, the oldest are dropped and reported. */
    void add(Incoming message, Receipt receipt) {
        Runnable done = () -> {
            unhandled.remove(message.arrival());
            message.done().run();
        };
        Incoming kept = message.withDone(done);
        unhandled.put(kept.arrival(), kept);
        waiting.add(kept);
        bytes += sizeOf(kept);
        receipt.postpone();
        while (bytes > MAX_BYTES) {
            Incoming oldest = waiting.remove();
            bytes -= sizeOf(oldest);
            application.reject(Rejected.message(oldest.topic(), Reason.NO_HANDLER), oldest.done());
        }
    }

    /** Takes out those under a filter, the newest first. */
    List<Incoming> claim(TopicFilter filter) {
        List<Incoming> claimed = new ArrayList<>();
        int count = waiting.size();
        for (int i = 0; i < count; i++) {
            Incoming message = waiting.removeLast();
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
        for (Incoming message : unhandled.values()) {
            if (requireNonNull(message.receipt()).isAcknowledged()) {
                counts.merge(message.topic(), 1L, Long::sum);
            }
        }
        List<Rejection> losses = new ArrayList<>();
        counts.forEach(
                (topic, count) -> losses.add(new Rejected(topic, Reason.NO_HANDLER, false, OptionalLong.of(count))));
        return losses;
    }

    private static long sizeOf(Incoming message) {
        return BYTES_PER_ENTRY + 2L * message.topic().length() + message.size();
    }
}
