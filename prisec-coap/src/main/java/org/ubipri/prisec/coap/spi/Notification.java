package org.ubipri.prisec.coap.spi;

import java.util.Arrays;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.Envelope;
import org.ubipri.prisec.spi.protocol.WireReader;
import org.ubipri.prisec.spi.protocol.WireWriter;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** What follows the reply on an observation: {@code str} topic, then an envelope; or an empty topic, then a hint. */
public final class Notification {
    public static final int MAX_BYTES = 2 + TopicFilter.MAX_BYTES + Envelope.MAX_BYTES;

    /** Observe numbers have 24 bits. */
    public static final int NUMBER_MASK = (1 << 24) - 1;

    private final String topic;
    private final byte[] prefix;
    private final byte[] frame;

    public Notification(String topic, byte[] frame) {
        this.topic = topic;
        this.prefix = new WireWriter().str(topic).toBytes();
        this.frame = frame;
    }

    public static Notification parse(byte[] body) throws BadFrameException {
        WireReader in = new WireReader(body, 0);
        return new Notification(in.str(), Arrays.copyOfRange(body, in.position(), body.length));
    }

    /** Whether a body is a hint, which its first block is enough to tell. */
    public static boolean isHint(byte[] body) {
        return body.length > 0 && body[0] == 0;
    }

    public boolean isHint() {
        return topic.isEmpty();
    }

    public String topic() {
        return topic;
    }

    public byte[] frame() {
        return frame;
    }

    public int length() {
        return prefix.length + frame.length;
    }

    /** Up to {@code size} bytes of the body, which is never put together, so that observers can share a frame. */
    public byte[] slice(int offset, int size) {
        byte[] slice = new byte[Math.min(size, length() - offset)];
        int fromPrefix = Math.max(0, Math.min(prefix.length - offset, slice.length));
        System.arraycopy(prefix, Math.min(offset, prefix.length), slice, 0, fromPrefix);
        System.arraycopy(frame, Math.max(0, offset - prefix.length), slice, fromPrefix, slice.length - fromPrefix);
        return slice;
    }
}
