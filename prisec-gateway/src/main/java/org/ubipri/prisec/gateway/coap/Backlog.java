package org.ubipri.prisec.gateway.coap;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.Notification;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.FrameType;
import org.ubipri.prisec.gateway.coap.BridgeMeters.Traffic;

/**
 * The messages that wait for one observer; when they are too many, the oldest go. The broker passes a retained message
 * only once, so one that the observer may not read yet is kept aside for when its rights change.
 */
final class Backlog {
    private final Deque<Notification> queue = new ArrayDeque<>();
    private final Map<String, Notification> withheld = new LinkedHashMap<>();
    private final int mostMessages;
    private final BridgeMeters meters;
    private final QueueMemory memory;
    private long bytes;

    /** A message counts in {@code memory} until it is settled, which is after it is taken. */
    Backlog(int mostMessages, BridgeMeters meters, QueueMemory memory) {
        this.mostMessages = mostMessages;
        this.meters = meters;
        this.memory = memory;
    }

    void add(Notification message) {
        queue.add(message);
        bytes += QueueMemory.weightOf(message);
        memory.hold(message);
        boolean dropped = true;
        while (dropped && (queue.size() + withheld.size() > mostMessages || bytes > Limits.QUEUED_BYTES_PER_OBSERVER)) {
            dropped = dropOldest();
        }
    }

    @Nullable
    Notification peek() {
        return queue.peek();
    }

    /** Takes the first message, which the caller then settles, withholds or puts back. */
    void take() {
        Notification taken = queue.remove();
        if (isRetained(taken)) {
            forgetRetained(taken.topic());
        }
    }

    void settle(Notification taken, Traffic outcome) {
        meters.count(outcome, taken.frame().length);
        bytes -= QueueMemory.weightOf(taken);
        memory.free(taken);
    }

    void putBack(Notification taken) {
        queue.addFirst(taken);
    }

    void withhold(Notification taken) {
        if (isRetained(taken)) {
            withheld.put(taken.topic(), taken);
        } else {
            settle(taken, Traffic.WITHHELD);
        }
    }

    /** Queues what was withheld ahead of the rest, which is newer. */
    void offerWithheldAgain() {
        List<Notification> again = new ArrayList<>(withheld.values());
        withheld.clear();
        for (int i = again.size() - 1; i >= 0; i--) {
            queue.addFirst(again.get(i));
        }
    }

    void forgetRetained(String topic) {
        Notification forgotten = withheld.remove(topic);
        if (forgotten != null) {
            settle(forgotten, Traffic.WITHHELD);
        }
    }

    /** Returns false if nothing is left to drop. */
    boolean dropOldest() {
        if (!withheld.isEmpty()) {
            forgetRetained(withheld.keySet().iterator().next());
        } else if (!queue.isEmpty()) {
            settle(queue.remove(), Traffic.DROPPED);
        } else {
            return false;
        }
        return true;
    }

    void clear() {
        while (!isEmpty()) {
            dropOldest();
        }
    }

    boolean isEmpty() {
        return queue.isEmpty() && withheld.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    private static boolean isRetained(Notification message) {
        try {
            return FrameType.of(message.frame()) == FrameType.RETAINED_MESSAGE;
        } catch (BadFrameException e) {
            return false;
        }
    }
}
