package org.ubipri.prisec.gateway.broker.retained;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.broker.RetainedValue;

/**
 * One file of the log. A record has the version, the expiry and four lengths, then the topic, the writer, the
 * properties and the payload, and last a CRC-32C of all that. Before each stands the segment's marker, by which the next
 * is found after damage. The marker is random, so that no writer can make a payload pass for a record.
 *
 * <p>The file is not kept open as a channel, which one thread's interrupt would close for all. Not thread-safe, but for
 * {@link #sync}.
 */
final class Segment implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Segment.class);
    private static final int HEADER_BYTES = 2 * Long.BYTES + 2 * Short.BYTES + 2 * Integer.BYTES;
    private static final int CHECKSUM_BYTES = Integer.BYTES;
    private static final int COPY_BYTES = 64 << 10;

    /** Where a value's record lies, without its marker. */
    record Entry(RetainedValue value, Segment segment, long position, int length) {
        long propertiesAt() {
            return payloadAt() - value.propertyBytes();
        }

        long payloadAt() {
            return position + length - CHECKSUM_BYTES - value.payloadBytes();
        }
    }

    private interface Writing {
        void to(DataOutputStream out) throws IOException;
    }

    private final Path path;
    private final long marker;
    private final RandomAccessFile file;
    private final OutputStream atFilePointer;
    private long size;

    Segment(Path path, long marker) throws IOException {
        this.path = path;
        this.marker = marker;
        this.file = new RandomAccessFile(path.toFile(), "rw");
        this.atFilePointer = new FileOutputStream(file.getFD());
    }

    long size() {
        return size;
    }

    /** Call it before anything else. It leaves out damaged records, and cuts off one that a crash left unfinished. */
    void load(Consumer<Entry> entries) throws IOException {
        long unread = file.length();
        long position = 0;
        while (position < file.length()) {
            long end = loadWhileWhole(position, entries);
            unread -= end - position;
            position = nextMarker(end + 1);
        }
        file.setLength(size);
        if (unread > 0) {
            LOG.warn("{} bytes of {} are unfinished or damaged, and are left out of the retained values", unread, path);
        }
    }

    /** Returns where the first record starts that is not whole, or the file's end. */
    private long loadWhileWhole(long start, Consumer<Entry> entries) throws IOException {
        CRC32C checksum = new CRC32C();
        long position = start;
        try (DataInputStream in = new DataInputStream(new CheckedInputStream(streamFrom(start), checksum))) {
            while (in.readLong() == marker) {
                checksum.reset();
                Entry entry = readEntry(in, position + Long.BYTES);
                if ((int) checksum.getValue() != in.readInt()) {
                    break;
                }
                entries.accept(entry);
                position = entry.position() + entry.length();
                size = position;
            }
            return position;
        } catch (EOFException end) {
            return position;
        }
    }

    /** The file's end if there is none. */
    private long nextMarker(long start) throws IOException {
        try (InputStream in = streamFrom(start)) {
            long lastBytes = 0;
            long position = start;
            for (int next = in.read(); next >= 0; next = in.read()) {
                lastBytes = lastBytes << Byte.SIZE | next;
                if (++position >= start + Long.BYTES && lastBytes == marker) {
                    return position - Long.BYTES;
                }
            }
            return file.length();
        }
    }

    private InputStream streamFrom(long position) throws IOException {
        FileInputStream in = new FileInputStream(path.toFile());
        in.getChannel().position(position);
        return new BufferedInputStream(in);
    }

    private Entry readEntry(DataInputStream in, long position) throws IOException {
        long version = in.readLong();
        long expiresAt = in.readLong();
        byte[] topic = new byte[in.readUnsignedShort()];
        byte[] writer = new byte[in.readUnsignedShort()];
        int propertyBytes = in.readInt();
        int payloadBytes = in.readInt();
        in.readFully(topic);
        in.readFully(writer);
        in.skipNBytes(Integer.toUnsignedLong(propertyBytes) + Integer.toUnsignedLong(payloadBytes));
        RetainedValue value = new RetainedValue(
                new String(topic, UTF_8),
                new String(writer, UTF_8).intern(),
                version,
                expiresAt,
                propertyBytes,
                payloadBytes);
        int length = HEADER_BYTES + topic.length + writer.length + propertyBytes + payloadBytes + CHECKSUM_BYTES;
        return new Entry(value, this, position, length);
    }

    Entry append(RetainedValue value, byte[] properties, InputStream payload) throws IOException {
        byte[] topic = value.topic().getBytes(UTF_8);
        byte[] writer = value.writer().getBytes(UTF_8);
        return append(value, out -> {
            CRC32C checksum = new CRC32C();
            DataOutputStream checked = new DataOutputStream(new CheckedOutputStream(out, checksum));
            checked.writeLong(value.version());
            checked.writeLong(value.expiresAt());
            checked.writeShort(topic.length);
            checked.writeShort(writer.length);
            checked.writeInt(properties.length);
            checked.writeInt(value.payloadBytes());
            checked.write(topic);
            checked.write(writer);
            checked.write(properties);
            if (payload.transferTo(checked) != value.payloadBytes()) {
                throw new IOException("the payload does not have the length that was given");
            }
            out.writeInt((int) checksum.getValue());
        });
    }

    /** For an entry of another segment. */
    Entry appendCopyOf(Entry entry) throws IOException {
        return append(entry.value(), out -> {
            for (int done = 0; done < entry.length(); done += COPY_BYTES) {
                out.write(entry.segment().read(entry.position() + done, Math.min(COPY_BYTES, entry.length() - done)));
            }
        });
    }

    /** If it throws, the file is as it was. */
    private Entry append(RetainedValue value, Writing writing) throws IOException {
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(atFilePointer, 1024));
        file.seek(size);
        try {
            out.writeLong(marker);
            writing.to(out);
            out.flush();
        } catch (IOException e) {
            file.setLength(size);
            throw e;
        }
        Entry entry = new Entry(value, this, size + Long.BYTES, out.size() - Long.BYTES);
        size += out.size();
        return entry;
    }

    byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        file.seek(position);
        file.readFully(bytes);
        return bytes;
    }

    /** The buffer takes no room on the heap, and outlives the file. */
    ByteBuffer map(long position, int length) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, position, length);
        }
    }

    void sync() throws IOException {
        file.getFD().sync();
    }

    void delete() throws IOException {
        close();
        Files.delete(path);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
