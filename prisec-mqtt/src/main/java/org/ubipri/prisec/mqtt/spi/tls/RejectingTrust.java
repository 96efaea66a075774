package org.ubipri.prisec.mqtt.spi.tls;

import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/** Refuses a server whose chain touches a certificate that the CA file rejects, whoever else vouches for it. */
record RejectingTrust(X509TrustManager usual, List<X509Certificate> rejected) implements X509TrustManager {
    static final class Rejected extends CertificateException {
        Rejected() {
            super("the CA file rejects a certificate in the chain");
        }
    }

    /** Whether it is one of the rejected, perhaps issued anew, or was signed by one. */
    static boolean touches(X509Certificate certificate, List<X509Certificate> rejected) {
        return rejected.stream()
                .anyMatch(each -> each.getPublicKey().equals(certificate.getPublicKey()) || signed(each, certificate));
    }

    private static boolean signed(X509Certificate issuer, X509Certificate certificate) {
        try {
            certificate.verify(issuer.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        for (X509Certificate certificate : chain) {
            if (touches(certificate, rejected)) {
                throw new Rejected();
            }
        }
        usual.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        usual.checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return usual.getAcceptedIssuers();
    }
}
