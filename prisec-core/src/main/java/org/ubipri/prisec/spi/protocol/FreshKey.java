package org.ubipri.prisec.spi.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.util.List;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContext;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;
import org.bouncycastle.util.Arrays;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.spi.crypto.KeyMaterial;

/**
 * A client's short-lived X25519 key, to which the gateway seals grants with HPKE. Once it is forgotten, the device's
 * credentials no longer open a recording of them.
 */
public final class FreshKey {
    static final int PUBLIC_KEY_BYTES = 32;

    /** What sealing adds to an answer: the status, the encapsulated key and the tag. */
    public static final int OVERHEAD_BYTES = 1 + PUBLIC_KEY_BYTES + 16;

    private static final byte[] LABEL = "prisec link".getBytes(US_ASCII);
    private static final byte[] NO_DATA = new byte[0];
    private static final BigInteger PRIME = BigInteger.ONE.shiftLeft(255).subtract(BigInteger.valueOf(19));

    /** The points of order 2, 4 and 8, on the curve and on its twist. */
    private static final List<BigInteger> SMALL_ORDER = List.of(
            BigInteger.ZERO,
            BigInteger.ONE,
            PRIME.subtract(BigInteger.ONE),
            new BigInteger("00b8495f16056286fdb1329ceb8d09da6ac49ff1fae35616aeb8413b7c7aebe0", 16),
            new BigInteger("57119fd0dd4e22d8868e1c58c45c44045bef839c55b1d0b1248c50a3bc959c5f", 16));

    private final AsymmetricCipherKeyPair pair;

    FreshKey(KeyMaterial privateKey) {
        pair = hpke().deserializePrivateKey(privateKey.exposeBytes(), null);
    }

    public static FreshKey generate() {
        return new FreshKey(KeyMaterial.random(256));
    }

    /** Whether the shared secret would be all zeros. Knowing that in advance lets the sealing wait until after the transaction. */
    static boolean hasSmallOrder(byte[] publicKey) {
        return SMALL_ORDER.contains(
                new BigInteger(1, Arrays.reverse(publicKey)).clearBit(255).mod(PRIME));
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
