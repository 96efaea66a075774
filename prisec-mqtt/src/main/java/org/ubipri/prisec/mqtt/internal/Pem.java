package org.ubipri.prisec.mqtt.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.util.encoders.Base64;
import org.bouncycastle.util.encoders.DecoderException;
import org.ubipri.prisec.InvalidInputException;

/** Reads certificates and keys out of PEM text. Whatever else it holds is passed over, and nothing is ever quoted. */
public final class Pem {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)(-----END CERTIFICATE-----)?");
    private static final Pattern KEY = Pattern.compile("-----BEGIN ([A-Z]+ )?PRIVATE KEY-----([^-]*)");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {2, 1, 0};

    private Pem() {}

    /** A private key as its file has it: PKCS #8, or bare as in PKCS #1 and SEC 1. It never prints. */
    public static final class Key {
        private final byte[] der;
        private final boolean bare;

        private Key(byte[] der, boolean bare) {
            this.der = der;
            this.bare = bare;
        }

        /** Java reads only PKCS #8, which is a bare key after the algorithm that its certificate names too. */
        byte[] exposeAsPkcs8(X509Certificate certificate) {
            if (!bare) {
                return der;
            }
            byte[] publicKey = certificate.getPublicKey().getEncoded();
            int start = contentAt(publicKey, 0);
            byte[] algorithm = Arrays.copyOfRange(publicKey, start, endOf(publicKey, start));
            return element(SEQUENCE, VERSION_ZERO, algorithm, element(OCTET_STRING, der));
        }
    }

    public static List<X509Certificate> certificates(String pem) {
        List<X509Certificate> found = new ArrayList<>();
        Matcher block = CERTIFICATE.matcher(pem);
        try {
            while (block.find()) {
                found.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(decode(block.group(1)))));
            }
        } catch (CertificateException | DecoderException e) {
            throw new InvalidInputException("a certificate in it is damaged; copy the file again");
        }
        if (found.isEmpty()) {
            throw new InvalidInputException(
                    "it holds no certificate; expected PEM, which starts with -----BEGIN CERTIFICATE-----");
        }
        return found;
    }

    public static Key key(String pem) {
        Matcher block = KEY.matcher(pem);
        if (!block.find() || "OPENSSH ".equals(block.group(1))) {
            throw new InvalidInputException(
                    "it holds no private key; expected PEM, which starts with -----BEGIN PRIVATE KEY-----");
        }
        if ("ENCRYPTED ".equals(block.group(1)) || pem.contains("Proc-Type: 4,ENCRYPTED")) {
            throw new InvalidInputException(
                    "the key has a passphrase; save it without one, as with openssl pkey -in OLD -out NEW");
        }
        InvalidInputException damaged = new InvalidInputException("the key in it is damaged; copy the file again");
        try {
            byte[] der = decode(block.group(2));
            if (der.length < 8 || der[0] != SEQUENCE || endOf(der, 0) != der.length) {
                throw damaged;
            }
            return new Key(der, block.group(1) != null);
        } catch (DecoderException | IndexOutOfBoundsException e) {
            throw damaged;
        }
    }

    private static byte[] decode(String base64) {
        return Base64.decode(base64.replaceAll("[\\s\u00a0]", ""));
    }

    /** Where the content of the DER element at {@code start} begins. */
    private static int contentAt(byte[] der, int start) {
        return start + 2 + (der[start + 1] < 0 ? der[start + 1] & 0x7f : 0);
    }

    private static int endOf(byte[] der, int start) {
        int content = contentAt(der, start);
        int length = Math.max(der[start + 1], 0);
        for (int i = start + 2; i < content; i++) {
            length = length << 8 | (der[i] & 0xff);
        }
        return content + length;
    }

    private static byte[] element(int tag, byte[]... parts) {
        int length = 0;
        for (byte[] part : parts) {
            length += part.length;
        }
        ByteArrayOutputStream der = new ByteArrayOutputStream();
        der.write(tag);
        if (length > 0xff) {
            der.write(0x82);
            der.write(length >> 8);
        } else if (length > 0x7f) {
            der.write(0x81);
        }
        der.write(length);
        for (byte[] part : parts) {
            der.write(part, 0, part.length);
        }
        return der.toByteArray();
    }
}
