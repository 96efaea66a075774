package org.ubipri.prisec.mqtt.spi.tls;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.util.encoders.Hex;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;

/** Trusts the one certificate with this SHA-256, whoever signed it and whatever its names and dates. */
public record PinnedCertificate(String fingerprint) implements X509TrustManager {
    /** The server has shown another certificate. */
    public static final class Mismatch extends CertificateException {
        Mismatch() {
            super("the certificate has another fingerprint");
        }
    }

    /** Gives 64 hex digits in lower case, from those or from what OpenSSL, keytool or a browser shows. */
    public static String checkFingerprint(String typed) {
        String hex = Names.fold(Text.trim(typed).replaceFirst("(?i)^sha-?256( fingerprint)?[=:]", ""))
                .replace(":", "");
        if (!hex.matches("[0-9a-f]{64}")) {
            throw new InvalidInputException("expected the certificate's SHA-256 fingerprint, which has 64 hex digits");
        }
        return hex;
    }

    public static String fingerprintOf(X509Certificate certificate) {
        try {
            return Hex.toHexString(MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the certificate cannot be hashed: " + e.getMessage(), e);
        }
    }

    /** The first certificate is the one whose key the server proves that it has. */
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (!fingerprintOf(chain[0]).equals(fingerprint)) {
            throw new Mismatch();
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("only a server's certificate is pinned");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
