package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContext;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/**
 * A client's short-lived X25519 key, to which the gateway seals grants with HPKE. Once it is forgotten, the device's
 * credentials no longer open a recording of them.
 */
public final class FreshKey {
    /** What sealing adds to an answer: the status, the encapsulated key and the tag. */
    public static final int OVERHEAD_BYTES = 1 + X25519Keys.BYTES + 16;

    private static final byte[] LABEL = "prisec link".getBytes(US_ASCII);
    private static final byte[] NO_DATA = new byte[0];

    private final AsymmetricCipherKeyPair pair;

    FreshKey(KeyMaterial privateKey) {
        pair = hpke().deserializePrivateKey(privateKey.exposeBytes(), null);
    }

    public static FreshKey generate() {
        return new FreshKey(KeyMaterial.random(256));
    }

    /** The gateway's part. */
    public static LinkReply.Sealed seal(LinkRequest.Fresh request, RequestHeader header, byte[] answer) {
        HPKE hpke = hpke();
        HPKEContextWithEncapsulation context =
                hpke.setupBaseS(hpke.deserializePublicKey(request.publicKey()), infoOf(header));
        try {
            return new LinkReply.Sealed(context.getEncapsulation(), context.seal(NO_DATA, answer));
        } catch (InvalidCipherTextException e) {
            throw new IllegalStateException("only opening can fail in this way", e);
        }
    }

    public LinkRequest.Fresh wrap(LinkRequest request) {
        return new LinkRequest.Fresh(hpke().serializePublicKey(pair.getPublic()), request);
    }

    /** The answer to a request that was wrapped. The gateway can also refuse the wrapping itself. */
    public LinkReply open(LinkRequest.Fresh request, RequestHeader header, LinkReply reply) {
        if (!(reply instanceof LinkReply.Sealed sealed)) {
            return reply;
        }
        try {
            HPKEContext context = hpke().setupBaseR(sealed.encapsulatedKey(), pair, infoOf(header));
            return LinkReply.parse(request.request(), context.open(NO_DATA, sealed.ciphertext()));
        } catch (InvalidCipherTextException | IllegalStateException allZerosOrAltered) {
            return new LinkReply.Refused(Reason.MALFORMED);
        }
    }

    private static byte[] infoOf(RequestHeader header) {
        return new WireWriter().bytes(LABEL).bytes(header.encode()).toBytes();
    }

    private static HPKE hpke() {
        return new HPKE(HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_CHACHA20_POLY1305);
    }
}
