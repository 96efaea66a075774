package org.ubipri.prisec.spi.protocol;

import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.Aead;
import org.ubipri.prisec.spi.crypto.Ciphers;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.crypto.Words;
import org.ubipri.prisec.suite.Suite;

/**
 * Every sealed frame is a header, ciphertext and a tag, and authenticates its header and then a context that both ends
 * know. Not thread-safe.
 */
final class FrameCipher {
    static final int NONCE_BYTES = 12;

    private final Suite suite;
    private final Aead aead;
    private final int tagBytes;

    // Kept from frame to frame, so that a frame allocates nothing. A longer nonce begins with zeros.
    private final byte[] wideNonce;
    private final WireWriter associatedData = new WireWriter();

    FrameCipher(Suite suite, KeyMaterial key) {
        this.suite = suite;
        this.aead = Ciphers.create(suite, key);
        this.tagBytes = suite.tagBits() / 8;
        this.wideNonce = new byte[Ciphers.nonceBytes(suite)];
    }

    static byte[] nonce(long prefix, long counter) {
        byte[] nonce = new byte[NONCE_BYTES];
        putNonce(nonce, prefix, counter);
        return nonce;
    }

    byte[] seal(byte[] header, byte[] nonce, byte[] context, byte[] body) {
        begin(nonce).bytes(header).bytes(context);
        byte[] frame = new byte[frameBytes(header.length, body.length)];
        seal(header.length, body, 0, body.length, frame, 0);
        return frame;
    }

    byte[] open(byte[] frame, int headerBytes, byte[] nonce, byte[] context) throws BadFrameException {
        byte[] body = new byte[bodyBytes(headerBytes, frame.length)];
        begin(nonce).bytes(frame, 0, headerBytes).bytes(context);
        open(frame, headerBytes, body.length, body, 0);
        return body;
    }

    /** Begins a frame. The caller writes its header and then its context to the result, and then seals or opens. */
    WireWriter begin(long noncePrefix, long counter) {
        putNonce(wideNonce, noncePrefix, counter);
        return associatedData.clear();
    }

    private WireWriter begin(byte[] nonce) {
        System.arraycopy(nonce, 0, wideNonce, wideNonce.length - NONCE_BYTES, NONCE_BYTES);
        return associatedData.clear();
    }

    /** The nonce of the frame just begun, at the suite's length. */
    byte[] nonce() {
        return wideNonce;
    }

    WireWriter associatedData() {
        return associatedData;
    }

    /** Seals the frame just begun, and returns its length. The header goes in last, since the body may lie there. */
    int seal(int headerBytes, byte[] body, int offset, int length, byte[] frame, int frameOffset) {
        int frameBytes = frameBytes(headerBytes, length);
        if (frameOffset < 0 || frameBytes > frame.length - frameOffset) {
            throw new IndexOutOfBoundsException(
                    "a frame of " + frameBytes + " bytes at " + frameOffset + " does not fit in " + frame.length);
        }
        byte[] data = associatedData.buffer();
        aead.seal(wideNonce, data, associatedData.length(), body, offset, length, frame, frameOffset + headerBytes);
        System.arraycopy(data, 0, frame, frameOffset, headerBytes);
        return frameBytes;
    }

    /** Opens the frame just begun, whose ciphertext starts at {@code offset}. */
    void open(byte[] frame, int offset, int length, byte[] body, int bodyOffset) throws BadFrameException {
        byte[] data = associatedData.buffer();
        if (!aead.open(wideNonce, data, associatedData.length(), frame, offset, length, body, bodyOffset)) {
            throw new BadFrameException(Reason.BAD_TAG);
        }
    }

    int frameBytes(int headerBytes, int bodyBytes) {
        if (bodyBytes > suite.maxPayloadBytes()) {
            throw new IllegalArgumentException(suite + " seals at most " + suite.maxPayloadBytes() + " bytes");
        }
        return headerBytes + bodyBytes + tagBytes;
    }

    int bodyBytes(int headerBytes, int frameBytes) throws BadFrameException {
        int length = frameBytes - headerBytes - tagBytes;
        WireReader.require(length >= 0 && length <= suite.maxPayloadBytes());
        return length;
    }

    static void putNonce(byte[] nonce, long prefix, long counter) {
        Words.putLong(nonce, nonce.length - NONCE_BYTES, Long.reverseBytes(prefix));
        Words.putInt(nonce, nonce.length - 4, Integer.reverseBytes((int) counter));
    }
}
