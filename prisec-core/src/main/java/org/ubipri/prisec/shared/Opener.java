package org.ubipri.prisec.shared;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.ubipri.prisec.PrisecException;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.BadFrameException;
import org.ubipri.prisec.spi.protocol.ReplayWindow;
import org.ubipri.prisec.spi.protocol.SharedCipher;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.TopicFilter;
import org.ubipri.prisec.spi.util.LruMap;
import org.ubipri.prisec.suite.Strength;

/**
 * Opens messages under a {@link SharedSecret}, each once. It remembers the 10,000 sealers that it heard from last.
 * Thread-safe.
 */
public final class Opener {
    private static final int WINDOWS_KEPT = 10_000;

    /** A key is larger than a window, and can be derived again. */
    private static final int KEYS_KEPT = 256;

    private final KeyMaterial secret;
    private final Strength minimum;
    private final Map<ByteBuffer, ReplayWindow> windows = new LruMap<>(WINDOWS_KEPT);
    private final Map<ByteBuffer, SharedCipher> ciphers = new LruMap<>(KEYS_KEPT);
    private final SharedCipher.Header header = new SharedCipher.Header();

    /** Looks up the header in hand. It changes, so the maps get copies. */
    private final ByteBuffer source = ByteBuffer.wrap(header.source());

    Opener(KeyMaterial secret, Strength minimum) {
        this.secret = secret;
        this.minimum = minimum;
    }

    /**
     * Returns the payload, once its tag has been checked.
     *
     * @param topic the one that the envelope arrived on
     * @throws PrisecException if the envelope is altered, replayed, too weak or none at all; its reason says which
     */
    public synchronized byte[] open(String topic, byte[] envelope) {
        try {
            byte[] payload = new byte[readHeader(topic, envelope, 0, envelope.length)];
            openOnce(topic, envelope, payload, 0);
            return payload;
        } catch (BadFrameException e) {
            throw rejection(topic, e.reason());
        }
    }

    /**
     * As {@link #open(String, byte[])}, into your buffer, which may be the envelope's own. For a sealer that it has
     * heard lately it allocates as little as {@link Sealer} does, but it copies an envelope if the payload is to start
     * inside the ciphertext. A rejection may leave zeros where the payload would be, and never plaintext.
     *
     * @return the payload's length
     * @throws IndexOutOfBoundsException if either range does not fit its array
     */
    public synchronized int open(
            String topic, byte[] envelope, int offset, int length, byte[] payload, int payloadOffset) {
        try {
            int payloadBytes = readHeader(topic, envelope, offset, length);
            openOnce(topic, envelope, payload, payloadOffset);
            return payloadBytes;
        } catch (BadFrameException e) {
            throw rejection(topic, e.reason());
        }
    }

    /** Returns the payload's length. */
    private int readHeader(String topic, byte[] envelope, int offset, int length) throws BadFrameException {
        if (header.read(envelope, offset, length).payloadBytes() < 0) {
            throw new BadFrameException(Reason.MALFORMED);
        }
        if (!header.suite().strength().meets(minimum)) {
            throw new BadFrameException(Reason.TOO_WEAK);
        }
        if (!TopicFilter.isTopic(topic)) {
            throw new BadFrameException(Reason.WRONG_TOPIC);
        }
        return header.payloadBytes();
    }

    private void openOnce(String topic, byte[] envelope, byte[] payload, int offset) throws BadFrameException {
        SharedCipher known = ciphers.get(source);
        SharedCipher cipher = known != null ? known : new SharedCipher(secret, header.suite(), header.salt());
        cipher.open(header, envelope, topic, payload, offset);
        // Only now, so that made-up salts cannot push real ones out.
        if (known == null) {
            ciphers.put(ByteBuffer.wrap(header.source().clone()), cipher);
        }
        ReplayWindow window = windows.get(source);
        if (window == null) {
            window = ReplayWindow.anyOrder();
            windows.put(ByteBuffer.wrap(header.source().clone()), window);
        }
        try {
            window.accept(header.counter());
        } catch (BadFrameException replay) {
            Arrays.fill(payload, offset, offset + header.payloadBytes(), (byte) 0);
            throw replay;
        }
    }

    private static PrisecException rejection(String topic, Reason reason) {
        return new PrisecException(
                reason, "cannot open a message on " + Text.quote(topic) + ": " + reason.explanation());
    }
}
