package org.ubipri.prisec.gateway.storage.rollback;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.gateway.files.PrivateFiles;
import org.ubipri.prisec.gateway.storage.DataDirectory;

/**
 * The high-water mark on disk. It is overwritten in place, which needs no free space and one cheap sync. Two slots in
 * different disk blocks are used alternately, so a write that a power cut tears leaves the mark before it. Thread-safe.
 */
public final class MarkFile {
    /**
     * A slot is the count of saves, five numbers of the mark, a CRC-32, and the two numbers of the last event, each in 8
     * bytes. The CRC-32 covers the last event only if there is one, as there was none in earlier releases.
     */
    private static final int CHECKED_BYTES = 6 * Long.BYTES;

    private static final int LAST_EVENT_AT = CHECKED_BYTES + Long.BYTES;
    private static final int SLOT_BYTES = 4096;

    private final Path file;
    private volatile Mark mark = Mark.NONE;
    private long saves;

    public MarkFile(Path directory) {
        file = directory.resolve(DataDirectory.HIGH_WATER_MARK);
        if (Files.exists(file)) {
            mark = Mark.DAMAGED;
            byte[] slots = InputFiles.bytes(file);
            for (int at = 0; at + SLOT_BYTES <= slots.length; at += SLOT_BYTES) {
                takeIfNewer(ByteBuffer.wrap(slots, at, SLOT_BYTES).slice());
            }
        } else if (new ChangeLog(directory).exists()) {
            // A directory that has logged a change has had a mark.
            mark = Mark.DAMAGED;
        }
    }

    Path path() {
        return file;
    }

    public Mark mark() {
        return mark;
    }

    /** As {@link #save}, but nothing goes back, whichever of the gateway's connections comes first. */
    synchronized void raise(Mark next) {
        save(mark.raisedTo(next));
    }

    /** Returns once it is durable. */
    synchronized void save(Mark next) {
        if (next.equals(mark)) {
            return;
        }
        ByteBuffer slot = encode(saves + 1, next);
        if (saves == 0 || !Files.exists(file)) {
            byte[] both = ByteBuffer.allocate(2 * SLOT_BYTES)
                    .put(slot.duplicate())
                    .put(slot.duplicate())
                    .array();
            DataDirectory.replace(file, draft -> Files.write(draft, both));
        } else {
            overwrite(slot, (saves + 1) % 2 * SLOT_BYTES);
        }
        saves++;
        mark = next;
    }

    private void overwrite(ByteBuffer slot, long at) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            while (slot.hasRemaining()) {
                channel.write(slot, at + slot.position());
            }
            channel.force(false);
        } catch (IOException e) {
            throw PrivateFiles.unwritable(file, e);
        }
    }

    private static ByteBuffer encode(long saves, Mark mark) {
        ByteBuffer slot = ByteBuffer.allocate(SLOT_BYTES)
                .putLong(saves)
                .putLong(mark.commit().session())
                .putLong(mark.commit().number())
                .putLong(mark.epoch())
                .putLong(mark.lastKeyId())
                .putLong(mark.lastDeviceNumber())
                .putLong(LAST_EVENT_AT, mark.lastEvent().id())
                .putLong(LAST_EVENT_AT + Long.BYTES, mark.lastEvent().tag());
        return slot.putLong(checksum(slot)).clear();
    }

    private void takeIfNewer(ByteBuffer slot) {
        if (slot.getLong(CHECKED_BYTES) == checksum(slot) && slot.getLong(0) > saves) {
            saves = slot.getLong();
            mark = new Mark(
                    new Commit(slot.getLong(), slot.getLong()),
                    slot.getLong(),
                    slot.getLong(),
                    slot.getLong(),
                    lastEventIn(slot));
        }
    }

    private static Mark.LastEvent lastEventIn(ByteBuffer slot) {
        return new Mark.LastEvent(slot.getLong(LAST_EVENT_AT), slot.getLong(LAST_EVENT_AT + Long.BYTES));
    }

    private static long checksum(ByteBuffer slot) {
        CRC32 crc = new CRC32();
        crc.update(slot.slice(0, CHECKED_BYTES));
        if (!lastEventIn(slot).equals(Mark.LastEvent.NONE)) {
            crc.update(slot.slice(LAST_EVENT_AT, 2 * Long.BYTES));
        }
        return crc.getValue();
    }
}
