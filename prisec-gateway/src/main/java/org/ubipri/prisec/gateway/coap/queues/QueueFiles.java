package org.ubipri.prisec.gateway.coap.queues;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.coap.spi.QueueState;
import org.ubipri.prisec.keys.spi.link.LinkService.Listener;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.WireReader;
import org.ubipri.prisec.spi.protocol.WireWriter;
import org.ubipri.prisec.spi.topics.TopicFilter;

/**
 * One queue's directory, which is named by its first id. Each message is a numbered file with the body of its
 * notification. Every change is one rename, link, deletion or short write, so a kill leaves none half made.
 * {@link QueueSync} covers power cuts.
 *
 * <p>It uses streams, because an MQTT connection's thread is interrupted when the connection ends, which would fail a
 * channel.
 */
public record QueueFiles(Path directory) {
    /** Written last and deleted first. Its time is when the observer was last heard. */
    private static final String OWNER = "owner";

    private static final String LOSSES = "losses";
    private static final String UNFINISHED = "unfinished";

    /** Whose queue it is, and the broker's session that its messages come through. */
    public record Owner(Listener listener, String session, Instant heardAt) {}

    static QueueFiles of(Path root, long id) {
        return new QueueFiles(root.resolve(Long.toString(id)));
    }

    public void create(QueueState state) throws IOException {
        Files.createDirectories(directory);
        writeLosses(state);
    }

    void delete() throws IOException {
        if (Files.isDirectory(directory)) {
            Files.deleteIfExists(directory.resolve(OWNER));
        }
        FileSystemUtils.deleteRecursively(directory);
    }

    public void writeOwner(Listener listener, String session) throws IOException {
        WireWriter out = new WireWriter().str(listener.device()).var(listener.run());
        write(
                directory.resolve(OWNER),
                out.str(listener.filter().toString()).str(session).toBytes());
    }

    Owner readOwner() throws IOException, BadFrameException {
        Path file = directory.resolve(OWNER);
        WireReader in = new WireReader(Files.readAllBytes(file), 0);
        Listener listener = new Listener(in.str(), in.var(), TopicFilter.parse(in.str()));
        return new Owner(listener, in.str(), Files.getLastModifiedTime(file).toInstant());
    }

    public void noteHeard() throws IOException {
        Files.setLastModifiedTime(directory.resolve(OWNER), FileTime.from(Instant.now()));
    }

    /** In place, so that it works on a full disk. */
    void writeLosses(QueueState state) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(directory.resolve(LOSSES).toFile(), "rw")) {
            file.write(ByteBuffer.allocate(3 * Long.BYTES)
                    .putLong(state.id())
                    .putLong(state.dropped())
                    .putLong(state.breaks())
                    .array());
        }
    }

    QueueState readLosses() throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(directory.resolve(LOSSES).toFile(), "r")) {
            return new QueueState(file.readLong(), file.readLong(), file.readLong());
        }
    }

    Path message(long number) {
        return directory.resolve(Long.toString(number));
    }

    /** In order. */
    List<Long> numbers() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.chars().allMatch(Character::isDigit))
                    .map(Long::valueOf)
                    .sorted()
                    .toList();
        }
    }

    /** Messages are written one at a time, but the first may come while the owner is being written. */
    void write(Path file, byte[]... parts) throws IOException {
        Path unfinished = directory.resolve(file.endsWith(OWNER) ? OWNER + "." + UNFINISHED : UNFINISHED);
        try (OutputStream out = new FileOutputStream(unfinished.toFile())) {
            for (byte[] part : parts) {
                out.write(part);
            }
        }
        Files.move(unfinished, file, ATOMIC_MOVE);
    }

    static byte[] read(Path file, int offset, int length) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            byte[] bytes = new byte[length];
            in.seek(offset);
            in.readFully(bytes);
            return bytes;
        }
    }
}
