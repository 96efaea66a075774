package org.ubipri.prisec.gateway.broker.retained;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.broker.RetainedValue;
import org.ubipri.prisec.gateway.broker.retained.Segment.Entry;
import org.ubipri.prisec.gateway.files.MappedFiles;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.DaemonThreads;

/**
 * The latest value of each topic. A change can be read at once, and is on disk when {@link #synced} says so; changes
 * that wait share one sync. Payloads stay on disk. Thread-safe.
 */
public final class RetainedStore implements AutoCloseable {

    private static final int MAPPED_BYTES = MappedFiles.ALLOWED ? 1 << 20 : Integer.MAX_VALUE;

    private final RetainedLog log;
    private final Consumer<IOException> failed;
    private final NavigableMap<String, Entry> index = new ConcurrentSkipListMap<>();
    private final Map<String, RetainedUsage> byWriter = new HashMap<>();
    private final ExecutorService disk = Executors.newSingleThreadExecutor(DaemonThreads.named("prisec-retained"));
    private RetainedUsage total = RetainedUsage.NONE;
    private CompletableFuture<Void> lastSync = CompletableFuture.completedFuture(null);
    private boolean syncWaits;
    private long liveBytes;
    private long version;

    /**
     * {@code failed} is told when a sync, a new file or a compaction fails. The store must then be closed and opened
     * again.
     */
    public RetainedStore(Path directory, Consumer<IOException> failed) {
        this.log = new RetainedLog(directory);
        this.failed = failed;
    }

    /** Call it once, and only while no other process uses the directory. */
    public synchronized void open() throws IOException {
        log.load(this::apply);
    }

    /** The version of the latest change. */
    public synchronized long version() {
        return version;
    }

    /** An empty payload clears the topic. */
    synchronized void put(
            String topic, String writer, long expiresAt, byte[] properties, int payloadBytes, InputStream payload)
            throws IOException {
        if (disk.isShutdown()) {
            throw new IOException("the store of retained values is closed");
        }
        if (payloadBytes == 0 && !index.containsKey(topic)) {
            return;
        }
        long next = Math.max(version + 1, System.currentTimeMillis() * 1000);
        // The index and the new value share one copy of each name.
        String name = get(topic).map(RetainedValue::topic).orElse(topic);
        RetainedValue value =
                new RetainedValue(name, writer.intern(), next, expiresAt, properties.length, payloadBytes);
        apply(withRoom().append(value, properties, payload));
        if (!syncWaits) {
            syncWaits = true;
            CompletableFuture<Void> done = new CompletableFuture<>();
            lastSync = done;
            disk.execute(() -> syncAndCompact(done));
        }
    }

    /** The system reports a failed sync only once, so the next would pass for changes that are not on disk. */
    private Segment withRoom() throws IOException {
        try {
            return log.withRoom();
        } catch (IOException e) {
            failed.accept(e);
            throw e;
        }
    }

    /** Returns false, and does nothing, if the topic has changed since. */
    synchronized boolean remove(RetainedValue value) throws IOException {
        boolean current = entryOf(value.topic(), value.version()) != null;
        if (current) {
            put(value.topic(), "", 0, new byte[0], 0, InputStream.nullInputStream());
        }
        return current;
    }

    /** Completes once every change so far is on disk. */
    synchronized CompletableFuture<Void> synced() {
        return lastSync;
    }

    Optional<RetainedValue> get(String topic) {
        return Optional.ofNullable(index.get(topic)).map(Entry::value);
    }

    /** Lazily, in the order of their topics and beginning after the topic {@code after}. Expired ones are included. */
    public Stream<RetainedValue> under(TopicFilter filter, String after) {
        String prefix = filter.segments().stream()
                .takeWhile(segment -> !segment.equals("+") && !segment.equals("#"))
                .collect(Collectors.joining("/"));
        Map<String, Entry> rest =
                prefix.compareTo(after) > 0 ? index.tailMap(prefix, true) : index.tailMap(after, false);
        return rest.values().stream()
                .map(Entry::value)
                .takeWhile(value -> value.topic().startsWith(prefix))
                .filter(value -> filter.matches(value.topic()));
    }

    /** As {@link #under}, for every topic. */
    public Stream<RetainedValue> all() {
        return index.values().stream().map(Entry::value);
    }

    /** Null if the topic no longer has that value. */
    synchronized byte @Nullable [] properties(RetainedValue value) throws IOException {
        Entry entry = entryOf(value.topic(), value.version());
        return entry == null ? null : entry.segment().read(entry.propertiesAt(), value.propertyBytes());
    }

    /** At most the first {@code maxBytes}; null if the topic no longer has the value of that version. */
    synchronized @Nullable ByteBuffer payload(String topic, long ofVersion, int maxBytes) throws IOException {
        Entry entry = entryOf(topic, ofVersion);
        if (entry == null) {
            return null;
        }
        int length = Math.min(maxBytes, entry.value().payloadBytes());
        return length >= MAPPED_BYTES
                ? entry.segment().map(entry.payloadAt(), length)
                : ByteBuffer.wrap(entry.segment().read(entry.payloadAt(), length));
    }

    synchronized RetainedUsage usage() {
        return total;
    }

    synchronized RetainedUsage usageOf(String writer) {
        return byWriter.getOrDefault(writer, RetainedUsage.NONE);
    }

    /** What {@link #usageOf} would be after a {@link #put} of that many bytes of properties and payload. */
    synchronized RetainedUsage usageWith(String topic, String writer, int bytes) {
        RetainedUsage with = usageOf(writer).with(1, new RetainedValue(topic, writer, 0, 0, 0, bytes));
        return get(topic)
                .filter(old -> old.writer().equals(writer))
                .map(old -> with.with(-1, old))
                .orElse(with);
    }

    public synchronized Set<String> writers() {
        return Set.copyOf(byWriter.keySet());
    }

    private @Nullable Entry entryOf(String topic, long ofVersion) {
        Entry entry = index.get(topic);
        return entry != null && entry.value().version() == ofVersion ? entry : null;
    }

    private void apply(Entry entry) {
        RetainedValue value = entry.value();
        version = Math.max(version, value.version());
        Entry replaced = value.payloadBytes() == 0 ? index.remove(value.topic()) : index.put(value.topic(), entry);
        if (replaced != null) {
            count(-1, replaced);
        }
        if (value.payloadBytes() > 0) {
            count(1, entry);
        }
    }

    private void count(int sign, Entry entry) {
        RetainedValue value = entry.value();
        liveBytes += (long) sign * entry.length();
        total = total.with(sign, value);
        RetainedUsage usage = usageOf(value.writer()).with(sign, value);
        byWriter.compute(value.writer(), (writer, before) -> usage.values() == 0 ? null : usage);
    }

    private void syncAndCompact(CompletableFuture<Void> done) {
        try {
            synchronized (this) {
                syncWaits = false;
            }
            newest().sync();
            done.complete(null);
            boolean compacted;
            do {
                compacted = compactOldest();
            } while (compacted && !isSyncWaiting());
        } catch (IOException e) {
            done.completeExceptionally(e);
            failed.accept(e);
        }
    }

    /** Returns whether there was reason to. */
    @SuppressWarnings("ReferenceEquality")
    private boolean compactOldest() throws IOException {
        Segment oldest;
        synchronized (this) {
            if (disk.isShutdown() || !log.needsCompaction(liveBytes)) {
                return false;
            }
            oldest = log.oldest();
        }
        List<Entry> live = index.values().stream()
                .filter(entry -> entry.segment() == oldest)
                .toList();
        for (Entry entry : live) {
            synchronized (this) {
                if (index.get(entry.value().topic()) == entry) {
                    apply(log.withRoom().appendCopyOf(entry));
                }
            }
        }
        newest().sync();
        synchronized (this) {
            log.deleteOldest();
        }
        return true;
    }

    private synchronized Segment newest() {
        return log.newest();
    }

    private synchronized boolean isSyncWaiting() {
        return syncWaits;
    }

    /** Waits for the last sync. */
    @Override
    public void close() throws IOException {
        synchronized (this) {
            disk.shutdown();
        }
        try {
            disk.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        synchronized (this) {
            log.close();
        }
    }
}
