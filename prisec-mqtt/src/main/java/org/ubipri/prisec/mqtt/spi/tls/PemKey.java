package org.ubipri.prisec.mqtt.spi.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.ubipri.prisec.InvalidInputException;

/** A private key of a kind that TLS can sign with. It never prints. */
public final class PemKey {
    private static final String ADVICE = "; use an RSA, P-256, P-384, P-521, Ed25519 or Ed448 key";

    private final PrivateKeyInfo info;
    private final String algorithm;

    PemKey(PrivateKeyInfo info) {
        this.info = info;
        this.algorithm = nameOf(info.getPrivateKeyAlgorithm());
    }

    /** As Java names it. */
    String algorithm() {
        return algorithm;
    }

    PrivateKey expose() throws GeneralSecurityException, IOException {
        return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded()));
    }

    private static String nameOf(AlgorithmIdentifier kind) {
        return switch (kind.getAlgorithm().getId()) {
            case "1.2.840.113549.1.1.1" -> "RSA";
            case "1.2.840.113549.1.1.10" -> "RSASSA-PSS";
            case "1.2.840.10045.2.1" -> onUsualCurve(kind.getParameters());
            case "1.3.101.112" -> "Ed25519";
            case "1.3.101.113" -> "Ed448";
            case "1.2.840.10040.4.1" ->
                throw new InvalidInputException("it is a DSA key, which TLS 1.3 has dropped" + ADVICE);
            case "1.3.101.110", "1.3.101.111", "1.2.840.113549.1.3.1", "1.2.840.10046.2.1" ->
                throw new InvalidInputException("it is an X25519, X448 or DH key, which cannot sign" + ADVICE);
            default -> throw new InvalidInputException("the key's algorithm is not one that Java's TLS has" + ADVICE);
        };
    }

    private static String onUsualCurve(ASN1Encodable curve) {
        if (!(curve instanceof ASN1ObjectIdentifier)) {
            throw new InvalidInputException("the key has explicit curve parameters, which TLS forbids; name the curve,"
                    + " as with openssl pkey -ec_param_enc named_curve -in OLD -out NEW");
        }
        if (!Arrays.asList(
                        SECObjectIdentifiers.secp256r1, SECObjectIdentifiers.secp384r1, SECObjectIdentifiers.secp521r1)
                .contains(curve)) {
            throw new InvalidInputException("the key's curve is not one that Java's TLS has" + ADVICE);
        }
        return "EC";
    }
}
