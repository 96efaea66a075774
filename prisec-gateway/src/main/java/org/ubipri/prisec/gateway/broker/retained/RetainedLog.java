package org.ubipri.prisec.gateway.broker.retained;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.broker.retained.Segment.Entry;
import org.ubipri.prisec.gateway.files.PrivateFiles;

/**
 * A directory of numbered segments, of which only the newest is written to. A change costs one short append, which
 * spares an SD card the pages that a database would rewrite. Not thread-safe.
 */
final class RetainedLog implements Closeable {
    static final long SEGMENT_BYTES = 4 << 20;

    /** A segment's number and its marker. */
    private static final Pattern NAME = Pattern.compile("(\\d{12})-([0-9a-f]{16})\\.log");

    private static final SecureRandom MARKERS = new SecureRandom();

    private final Path directory;
    private final Deque<Segment> segments = new ArrayDeque<>();
    private long lastNumber;

    RetainedLog(Path directory) {
        this.directory = directory;
    }

    /** Gives every record, in the order of writing. */
    void load(Consumer<Entry> entries) throws IOException {
        Files.createDirectories(directory);
        PrivateFiles.syncDirectory(directory.resolve(".."));
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.sorted().toList()) {
                Matcher name = NAME.matcher(file.getFileName().toString());
                if (name.matches()) {
                    lastNumber = Long.parseLong(name.group(1));
                    segments.add(new Segment(file, Long.parseUnsignedLong(name.group(2), 16)));
                    newest().load(entries);
                }
            }
        }
        withRoom();
    }

    /** The segment to append to. All before it are synced. */
    Segment withRoom() throws IOException {
        if (segments.isEmpty() || newest().size() >= SEGMENT_BYTES) {
            if (!segments.isEmpty()) {
                newest().sync();
            }
            long marker = MARKERS.nextLong();
            String name = String.format(Locale.ROOT, "%012d-%016x.log", ++lastNumber, marker);
            segments.add(new Segment(directory.resolve(name), marker));
            PrivateFiles.syncDirectory(directory);
        }
        return newest();
    }

    Segment newest() {
        return segments.getLast();
    }

    Segment oldest() {
        return segments.getFirst();
    }

    /** Whether the oldest segment should go, because the files are more than twice as large as they need be. */
    boolean needsCompaction(long liveBytes) {
        return segments.size() > 1 && segments.stream().mapToLong(Segment::size).sum() > 2 * liveBytes + SEGMENT_BYTES;
    }

    /** Only the oldest may go, and for good: a record that clears a topic must outlast the values that it hides. */
    void deleteOldest() throws IOException {
        segments.removeFirst().delete();
        PrivateFiles.syncDirectory(directory);
    }

    @Override
    public void close() throws IOException {
        for (Segment segment : segments) {
            segment.close();
        }
    }
}
