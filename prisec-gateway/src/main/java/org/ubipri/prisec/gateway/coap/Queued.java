package org.ubipri.prisec.gateway.coap;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.coap.internal.Notification;
import org.ubipri.prisec.envelope.internal.BadFrameException;
import org.ubipri.prisec.envelope.internal.FrameType;

/** A message of a queue, with its topic and its first block in memory. The rest stays in its file. */
final class Queued implements Flight.Body {
    private static final int HEAD_BYTES = 2 * TopicFilter.MAX_BYTES;

    private final Backlog.Entry entry;
    private final Path file;
    private final byte[] head;
    private final Notification start;

    /** Throws {@link BadFrameException} if the file holds no message, as after a power cut. */
    Queued(Backlog.Entry entry, Path file) throws IOException, BadFrameException {
        this.entry = entry;
        this.file = file;
        this.head = QueueFiles.read(file, 0, Math.min(HEAD_BYTES, entry.length()));
        this.start = Notification.parse(head);
    }

    Backlog.Entry entry() {
        return entry;
    }

    String topic() {
        return start.topic();
    }

    int envelopeBytes() {
        return length() - head.length + start.frame().length;
    }

    boolean isRetained() {
        try {
            return FrameType.of(start.frame()) == FrameType.RETAINED_MESSAGE;
        } catch (BadFrameException e) {
            return false;
        }
    }

    @Override
    public int length() {
        return entry.length();
    }

    @Override
    public byte[] firstBlock(int size) {
        return Arrays.copyOf(head, Math.min(size, head.length));
    }

    @Override
    public byte[] slice(int offset, int size) throws IOException {
        return QueueFiles.read(file, offset, Math.min(size, length() - offset));
    }
}
