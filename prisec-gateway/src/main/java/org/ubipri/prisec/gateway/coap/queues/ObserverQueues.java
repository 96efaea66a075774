package org.ubipri.prisec.gateway.coap.queues;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.gateway.coap.exchange.BridgeMeters;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.coap.queues.QueueFiles.Owner;
import org.ubipri.prisec.gateway.coap.queues.QueueSpace.Content;
import org.ubipri.prisec.keys.spi.link.LinkService;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.util.DaemonThreads;

/** All observers' queues on disk, kept within their bounds. Thread-safe. */
public final class ObserverQueues {
    private static final Logger LOG = LoggerFactory.getLogger(ObserverQueues.class);
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final long MAX_FREED_AHEAD = 512 << 10;
    private static final long CLOSE_SECONDS = 2;

    /** A queue of an earlier start. */
    public record Found(Owner owner, ObserverQueue backlog) {}

    private final Path root;
    private final QueueSync sync;
    private final LinkService link;
    private final BridgeMeters meters;
    private final CoapLimits limits;
    private final QueueSpace space = new QueueSpace();
    private final Map<ObserverQueue, String> devices = new ConcurrentHashMap<>();
    /**
     * Dropping asks the key service, and an MQTT connection's thread must not: an interrupt could close the store's
     * file.
     */
    private final ExecutorService dropper = Executors.newSingleThreadExecutor(DaemonThreads.named("prisec-coap-drop"));

    public ObserverQueues(Path root, LinkService link, BridgeMeters meters, CoapLimits limits) {
        this.root = root;
        this.sync = new QueueSync(root);
        this.link = link;
        this.meters = meters;
        this.limits = limits;
    }

    /** A queue that is not whole is deleted. Its observer then gets one with another id, and so learns of the gap. */
    public List<Found> load() {
        List<Found> found = new ArrayList<>();
        Map<Object, Content> seen = new HashMap<>();
        try (Stream<Path> directories = Files.list(root)) {
            boolean whole = sync.lostNothing();
            for (Path directory : directories.filter(Files::isDirectory).toList()) {
                QueueFiles files = new QueueFiles(directory);
                try {
                    Owner owner = files.readOwner();
                    // A new id and not a break, since the stored totals may be behind what the observer has heard.
                    QueueState state = whole ? files.readLosses() : newState();
                    if (!whole) {
                        files.writeLosses(state);
                    }
                    found.add(new Found(owner, backlog(owner.listener().device(), files, state)));
                } catch (IOException | BadFrameException | InvalidInputException e) {
                    LOG.warn("The CoAP queue {} is not whole, and is deleted", directory);
                    files.delete();
                }
            }
            for (Found queue : found) {
                queue.backlog().load(seen);
            }
            sync.begin();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "the CoAP queues cannot be read (" + e + "); check the permissions in " + root, e);
        }
        return found;
    }

    /** Touches no disk. */
    public ObserverQueue create(String device) {
        QueueState state = newState();
        return backlog(device, QueueFiles.of(root, state.id()), state);
    }

    public void delete(ObserverQueue backlog) {
        devices.remove(backlog);
        backlog.delete();
    }

    /** Returns once {@code grown}, and all queues together, are within their bounds. */
    void trim(ObserverQueue grown) throws InterruptedException {
        if (isTooLong(grown) || space.bytes() > limits.queuedBytes()) {
            drop(() -> {
                boolean dropped = true;
                while (dropped && isTooLong(grown)) {
                    dropped = grown.dropOldest();
                }
                freeSpace();
            });
        }
    }

    /** For a message that no queue can take. */
    void refuse(ObserverQueue backlog, String topic) throws InterruptedException {
        drop(() -> backlog.noteDropped(topic));
    }

    public void close() {
        dropper.shutdown();
        try {
            if (dropper.awaitTermination(CLOSE_SECONDS, SECONDS)) {
                sync.end(Duration.ofSeconds(CLOSE_SECONDS));
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("The CoAP queues could not be synced: {}", e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static QueueState newState() {
        return new QueueState(RANDOM.nextLong(1, Long.MAX_VALUE), 0, 0);
    }

    private ObserverQueue backlog(String device, QueueFiles files, QueueState state) {
        ObserverQueue backlog = new ObserverQueue(
                files, state, space, meters, topic -> link.rightsOf(device).mayRead(topic));
        devices.put(backlog, device);
        return backlog;
    }

    private boolean isTooLong(ObserverQueue backlog) {
        return backlog.size() > limits.queuedPerObserver() || backlog.bytes() > CoapLimits.QUEUED_BYTES_PER_OBSERVER;
    }

    /**
     * Drops from the longest queue of the device that takes the most space. Freeing a little more than needed keeps the
     * searches rare.
     */
    private void freeSpace() {
        long limit = limits.queuedBytes();
        Map<String, List<ObserverQueue>> byDevice = new HashMap<>();
        devices.forEach((backlog, device) ->
                byDevice.computeIfAbsent(device, first -> new ArrayList<>()).add(backlog));
        while (space.bytes() > limit && !byDevice.isEmpty()) {
            List<ObserverQueue> ofDevice = Collections.max(
                    byDevice.values(),
                    comparingLong(
                            all -> all.stream().mapToLong(ObserverQueues::cost).sum()));
            ObserverQueue longest = Collections.max(ofDevice, comparingLong(ObserverQueues::cost));
            boolean dropped = true;
            while (dropped && space.bytes() > limit - Math.min(limit / 16, MAX_FREED_AHEAD)) {
                dropped = longest.dropOldest();
            }
            ofDevice.remove(longest);
            byDevice.values().removeIf(List::isEmpty);
        }
    }

    private static long cost(ObserverQueue backlog) {
        return backlog.bytes() + (long) backlog.size() * QueueSpace.ENTRY_BYTES;
    }

    private void drop(Runnable dropping) throws InterruptedException {
        try {
            dropper.submit(dropping).get();
        } catch (ExecutionException e) {
            throw new IllegalStateException("a CoAP queue could not be shortened", e.getCause());
        }
    }
}
