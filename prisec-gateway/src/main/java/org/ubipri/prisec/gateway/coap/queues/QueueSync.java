package org.ubipri.prisec.gateway.coap.queues;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.coap.exchange.CoapLimits;
import org.ubipri.prisec.gateway.files.PrivateFiles;

/**
 * Tells whether a power cut may have taken something from the queues. They are synced only at a clean stop. Until then a
 * marker names the machine's boot, whose page cache outlives a killed gateway.
 */
final class QueueSync {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    /** All are as long as a boot's id, and written in place, which works on a full disk. */
    private static final String SYNCED = " ".repeat(36);

    private static final String UNKNOWN_BOOT = "?".repeat(36);

    private final Path root;
    private final Path marker;

    QueueSync(Path root) {
        this.root = root;
        this.marker = root.resolve("unsynced");
    }

    /** Whether the queues hold all that the last gateway wrote. */
    boolean lostNothing() throws IOException {
        String last = Files.exists(marker) ? Files.readString(marker, ISO_8859_1) : UNKNOWN_BOOT;
        return last.equals(SYNCED) || (!last.equals(UNKNOWN_BOOT) && last.equals(boot()));
    }

    /** Comes before the first message is stored. */
    void begin() throws IOException {
        mark(boot());
        sync(root);
    }

    /** Comes after the last. If the disk needs longer than {@code timeout}, the marker stays as after a kill. */
    void end(Duration timeout) throws IOException {
        long startedAt = System.nanoTime();
        try (Stream<Path> all = Files.walk(root)) {
            for (Iterator<Path> paths = all.iterator(); paths.hasNext(); ) {
                if (CoapLimits.hasPassed(timeout, startedAt)) {
                    return;
                }
                sync(paths.next());
            }
        }
        mark(SYNCED);
    }

    private void mark(String text) throws IOException {
        Files.writeString(marker, text, ISO_8859_1, CREATE, WRITE, SYNC);
    }

    private static String boot() throws IOException {
        return Files.isReadable(BOOT_ID) ? Files.readString(BOOT_ID).strip() : UNKNOWN_BOOT;
    }

    private static void sync(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            PrivateFiles.syncDirectory(path);
        } else {
            try (FileChannel channel = FileChannel.open(path, WRITE)) {
                channel.force(true);
            }
        }
    }
}
