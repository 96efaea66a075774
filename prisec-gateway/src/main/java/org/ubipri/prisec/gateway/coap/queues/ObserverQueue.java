package org.ubipri.prisec.gateway.coap.queues;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters.Traffic;
import org.ubipri.prisec.gateway.coap.queues.QueueSpace.Content;
import org.ubipri.prisec.spi.protocol.BadFrameException;

/**
 * The messages that wait on disk for one observer, and the count of those that it will never get. The broker passes a
 * retained message only once, so one that the observer may not read yet is kept aside for when its rights change.
 *
 * <p>Thread-safe. The synchronized methods wait for the disk and the key service, so the node's thread calls only the
 * others.
 */
public final class ObserverQueue {
    private static final Logger LOG = LoggerFactory.getLogger(ObserverQueue.class);

    private final QueueFiles files;
    private final QueueSpace space;
    private final BridgeMeters meters;
    private final Predicate<String> mayRead;
    private final Deque<QueueEntry> queue = new ArrayDeque<>();
    private final Map<String, QueueEntry> withheld = new LinkedHashMap<>();
    private final AtomicBoolean offerWithheld = new AtomicBoolean();
    private @Nullable QueuedNotification offered;
    private long nextNumber;
    private volatile QueueState state;
    private volatile long bytes;
    private volatile int waiting;
    private volatile int held;
    private volatile boolean deleted;

    /** {@code mayRead} throws while the store fails. */
    ObserverQueue(
            QueueFiles files, QueueState state, QueueSpace space, BridgeMeters meters, Predicate<String> mayRead) {
        this.files = files;
        this.state = state;
        this.space = space;
        this.meters = meters;
        this.mayRead = mayRead;
    }

    public QueueFiles files() {
        return files;
    }

    public QueueState state() {
        return state;
    }

    long bytes() {
        return bytes;
    }

    int size() {
        return held;
    }

    public boolean hasNext() {
        return waiting > 0 || (offerWithheld.get() && held > 0);
    }

    /** What was withheld goes ahead of the rest, which is newer. */
    public void offerWithheldAgain() {
        offerWithheld.set(true);
    }

    /** Takes up the files of an earlier start. */
    synchronized void load(Map<Object, Content> seen) throws IOException {
        for (long number : files.numbers()) {
            append(new QueueEntry(number, space.find(files.message(number), seen)));
        }
    }

    synchronized void add(String topic, byte[] envelope) throws IOException {
        if (!deleted) {
            append(new QueueEntry(nextNumber, space.store(files, nextNumber, topic, envelope)));
        }
    }

    /** The first message that the observer may read. It stays until its entry is settled, and is not dropped meanwhile. */
    public synchronized Optional<QueuedNotification> next() throws IOException {
        removeSettled();
        if (offerWithheld.getAndSet(false)) {
            List<QueueEntry> again = new ArrayList<>(withheld.values());
            withheld.clear();
            for (int i = again.size() - 1; i >= 0; i--) {
                queue.addFirst(again.get(i));
            }
            recount();
        }
        while (!queue.isEmpty()) {
            QueuedNotification first = readElseDrop(queue.element());
            if (first != null && mayRead.test(first.topic())) {
                first.entry().inFlight = true;
                offered = first;
                return Optional.of(first);
            } else if (first != null) {
                withhold(first);
            }
        }
        return Optional.empty();
    }

    synchronized void forgetRetained(String topic) {
        QueueEntry forgotten = withheld.remove(topic);
        if (forgotten != null) {
            remove(forgotten, Traffic.WITHHELD, forgotten.length());
        }
    }

    /** Returns false if nothing is left to drop. */
    synchronized boolean dropOldest() {
        removeSettled();
        if (!withheld.isEmpty()) {
            forgetRetained(withheld.keySet().iterator().next());
            return true;
        }
        QueueEntry oldest =
                queue.stream().filter(entry -> !entry.inFlight).findFirst().orElse(null);
        if (oldest == null) {
            return false;
        }
        try {
            QueuedNotification message = new QueuedNotification(oldest, files.message(oldest.number));
            noteDropped(message.topic());
            remove(oldest, Traffic.DROPPED, message.envelopeBytes());
        } catch (IOException | BadFrameException e) {
            drop(oldest);
        }
        return true;
    }

    /** The observer learns nothing of a message that it may not read. */
    synchronized void noteDropped(String topic) {
        try {
            if (mayRead.test(topic)) {
                noteLosses(1, 0);
            }
        } catch (RuntimeException rightsUnknown) {
            noteBreak();
        }
    }

    synchronized void noteBreak() {
        noteLosses(0, 1);
    }

    synchronized void delete() {
        removeSettled();
        deleted = true;
        queue.addAll(withheld.values());
        withheld.clear();
        try {
            files.delete();
        } catch (IOException e) {
            LOG.warn("A CoAP observer's queue could not be deleted: {}", e.toString());
        }
        while (!queue.isEmpty()) {
            remove(queue.element(), Traffic.DROPPED, queue.element().length());
        }
    }

    private void append(QueueEntry entry) {
        queue.add(entry);
        nextNumber = entry.number + 1;
        bytes = bytes() + entry.length();
        recount();
    }

    private void removeSettled() {
        QueuedNotification last = offered;
        Traffic outcome = last == null ? null : last.entry().outcome;
        if (last != null && outcome != null) {
            offered = null;
            if (queue.contains(last.entry())) {
                if (outcome == Traffic.DROPPED) {
                    noteLosses(1, 0);
                }
                remove(last.entry(), outcome, last.envelopeBytes());
            }
        }
    }

    /** A file that is gone or damaged will stay so, but one that cannot be read now may be read later. */
    private @Nullable QueuedNotification readElseDrop(QueueEntry entry) throws IOException {
        try {
            return new QueuedNotification(entry, files.message(entry.number));
        } catch (IOException e) {
            if (!Files.notExists(files.message(entry.number))) {
                throw e;
            }
            drop(entry);
        } catch (BadFrameException e) {
            drop(entry);
        }
        return null;
    }

    private void withhold(QueuedNotification message) {
        if (message.isRetained()) {
            forgetRetained(message.topic());
            withheld.put(message.topic(), queue.remove());
            recount();
        } else {
            remove(message.entry(), Traffic.WITHHELD, message.envelopeBytes());
        }
    }

    private void drop(QueueEntry entry) {
        noteLosses(1, 0);
        remove(entry, Traffic.DROPPED, entry.length());
    }

    private void remove(QueueEntry entry, Traffic outcome, int envelopeBytes) {
        queue.remove(entry);
        bytes = bytes() - entry.length();
        recount();
        space.free(entry.content);
        try {
            Files.deleteIfExists(files.message(entry.number));
        } catch (IOException e) {
            LOG.warn("A message stays in a CoAP observer's queue, and may be sent again: {}", e.toString());
        }
        meters.count(outcome, envelopeBytes);
    }

    /** Comes before the deletion, so that a kill between the two hides no loss. */
    private void noteLosses(int dropped, int breaks) {
        QueueState before = state;
        state = new QueueState(before.id(), before.dropped() + dropped, before.breaks() + breaks);
        try {
            if (!deleted) {
                files.writeLosses(state);
            }
        } catch (IOException e) {
            LOG.warn("What a CoAP observer has missed could not be stored: {}", e.toString());
        }
    }

    private void recount() {
        waiting = queue.size();
        held = queue.size() + withheld.size();
    }
}
