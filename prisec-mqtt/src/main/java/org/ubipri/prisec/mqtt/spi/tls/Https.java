package org.ubipri.prisec.mqtt.spi.tls;

import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;

/** Sets whom one HTTPS connection trusts. */
public final class Https {
    private Https() {}

    /** A certificate for the host's name, by the same rules as a broker's. */
    public static void trust(HttpsURLConnection connection, Tls tls) {
        connection.setSSLSocketFactory(tls.context().getSocketFactory());
        connection.setHostnameVerifier(
                (host, session) -> shows(session, certificate -> CertificateNames.include(certificate, host)));
    }

    public static void pin(HttpsURLConnection connection, String fingerprint) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new PinnedCertificate(fingerprint)}, null);
            connection.setSSLSocketFactory(context.getSocketFactory());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this platform cannot set up TLS: " + e.getMessage(), e);
        }
        connection.setHostnameVerifier((host, session) -> shows(
                session,
                certificate -> PinnedCertificate.fingerprintOf(certificate).equals(fingerprint)));
    }

    private static boolean shows(SSLSession session, Predicate<X509Certificate> wanted) {
        try {
            return wanted.test((X509Certificate) session.getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException e) {
            return false;
        }
    }
}
