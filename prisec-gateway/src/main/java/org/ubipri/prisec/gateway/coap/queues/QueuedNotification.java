package org.ubipri.prisec.gateway.coap.queues;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.ubipri.prisec.coap.spi.Notification;
import org.ubipri.prisec.gateway.coap.blockwise.BlockSource;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** A message of a queue, with its topic and its first block in memory. The rest stays in its file. */
public final class QueuedNotification implements BlockSource {
    private static final int HEAD_BYTES = 2 * TopicFilter.MAX_BYTES;

    private final QueueEntry entry;
    private final Path file;
    private final byte[] head;
    private final Notification start;

    /** Throws {@link BadFrameException} if the file holds no message, as after a power cut. */
    QueuedNotification(QueueEntry entry, Path file) throws IOException, BadFrameException {
        this.entry = entry;
        this.file = file;
        this.head = QueueFiles.read(file, 0, Math.min(HEAD_BYTES, entry.length()));
        this.start = Notification.parse(head);
    }

    public QueueEntry entry() {
        return entry;
    }

    String topic() {
        return start.topic();
    }

    int envelopeBytes() {
        return length() - head.length + start.frame().length;
    }

    boolean isRetained() {
        return Envelope.tryParse(start.frame()).filter(Envelope::retained).isPresent();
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
