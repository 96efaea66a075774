package org.ubipri.prisec.spi.protocol;

import java.security.SecureRandom;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.suite.Suite;

/** Seals and opens the requests and replies of one device's link, at either end. Not thread-safe. */
public final class LinkCipher {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final byte[] NO_CONTEXT = new byte[0];

    private final FrameCipher up;
    private final FrameCipher down;

    public LinkCipher(Suite suite, KeyMaterial upKey, KeyMaterial downKey) {
        this.up = new FrameCipher(suite, upKey);
        this.down = new FrameCipher(suite, downKey);
    }

    /** The sequence of the request that a reply claims to answer. */
    public static long sequenceOf(byte[] reply) throws BadFrameException {
        return FrameType.REPLY.expect(reply).counter();
    }

    /** The caller must never use one run and sequence twice. */
    public byte[] sealRequest(RequestHeader header, byte[] body) {
        return up.seal(header.encode(), nonce(header), NO_CONTEXT, body);
    }

    public byte[] openRequest(RequestHeader header, byte[] frame) throws BadFrameException {
        return up.open(frame, header.encode().length, nonce(header), NO_CONTEXT);
    }

    /** The nonce is random because a replayed request may get another answer. */
    public byte[] sealReply(RequestHeader request, byte[] body) {
        byte[] nonce = new byte[FrameCipher.NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        return sealReply(request, body, nonce);
    }

    byte[] sealReply(RequestHeader request, byte[] body, byte[] nonce) {
        byte[] header =
                FrameType.REPLY.begin().counter(request.sequence()).bytes(nonce).toBytes();
        return down.seal(header, nonce, request.encode(), body);
    }

    public byte[] openReply(RequestHeader request, byte[] frame) throws BadFrameException {
        WireReader header = FrameType.REPLY.expect(frame);
        WireReader.require(header.counter() == request.sequence());
        byte[] nonce = header.bytes(FrameCipher.NONCE_BYTES);
        return down.open(frame, header.position(), nonce, request.encode());
    }

    private static byte[] nonce(RequestHeader header) {
        return FrameCipher.nonce(header.run(), header.sequence());
    }
}
