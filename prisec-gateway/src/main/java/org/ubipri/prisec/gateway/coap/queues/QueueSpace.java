package org.ubipri.prisec.gateway.coap.queues;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.protocol.WireWriter;

/**
 * Stores the queues' messages and counts the disk space that they take. A message that waits in many queues is one file
 * with many links. Thread-safe.
 */
final class QueueSpace {
    /** A disk block for each place in a queue, which makes the bound on bytes bound the index in the heap too. */
    static final int ENTRY_BYTES = 4096;

    /** A file's content, and how many queues hold it. */
    record Content(int length, AtomicInteger links) {
        Content(int length) {
            this(length, new AtomicInteger());
        }
    }

    private record Written(Path file, Content content) {}

    /** Subscriptions that share a connection are given the same array. */
    private final Map<byte[], Written> recent = Collections.synchronizedMap(new WeakHashMap<>());

    private final AtomicLong bytes = new AtomicLong();

    long bytes() {
        return bytes.get();
    }

    Content store(QueueFiles files, long number, String topic, byte[] envelope) throws IOException {
        Path file = files.message(number);
        Content content = link(file, recent.get(envelope));
        if (content == null) {
            byte[] prefix = new WireWriter().str(topic).toBytes();
            files.write(file, prefix, envelope);
            content = new Content(prefix.length + envelope.length);
        }
        recent.put(envelope, new Written(file, content));
        return hold(content);
    }

    /** Counts a file of an earlier start. {@code seen} has the large ones so far, by their identity on the disk. */
    Content find(Path file, Map<Object, Content> seen) throws IOException {
        BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
        Content content = new Content(Math.toIntExact(found.size()));
        boolean worthSharing = found.size() > ENTRY_BYTES && found.fileKey() != null;
        return hold(worthSharing ? seen.computeIfAbsent(found.fileKey(), first -> content) : content);
    }

    void free(Content content) {
        bytes.addAndGet(-ENTRY_BYTES - (content.links().decrementAndGet() == 0 ? content.length() : 0));
    }

    private Content hold(Content content) {
        bytes.addAndGet(ENTRY_BYTES + (content.links().getAndIncrement() == 0 ? content.length() : 0));
        return content;
    }

    private static @Nullable Content link(Path file, @Nullable Written earlier) {
        if (earlier == null) {
            return null;
        }
        try {
            Files.createLink(file, earlier.file());
            return earlier.content();
        } catch (IOException deliveredAlready) {
            return null;
        }
    }
}
