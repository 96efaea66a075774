package org.ubipri.prisec.mqtt.internal;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.Text;

/** Whom one end of TLS trusts, and what it shows of itself. Immutable. */
public final class Tls {
    /** The platform's authorities, and no certificate of our own. */
    public static final Tls PLATFORM = new Tls(null, null);

    private final @Nullable List<X509Certificate> authorities;
    private final @Nullable Identity identity;
    private volatile @Nullable SSLContext context;

    private Tls(@Nullable List<X509Certificate> authorities, @Nullable Identity identity) {
        this.authorities = authorities;
        this.identity = identity;
    }

    /** Trusts the certificates in this PEM text, and no others. */
    public Tls trusting(String pem) {
        return new Tls(Pem.certificates(pem), identity);
    }

    public Tls showing(Identity newIdentity) {
        return new Tls(authorities, newIdentity);
    }

    public boolean isPlatform() {
        return authorities == null && identity == null;
    }

    @Nullable
    Identity identity() {
        return identity;
    }

    SSLSocketFactory sockets() {
        return context().getSocketFactory();
    }

    public SSLContext context() {
        try {
            if (isPlatform()) {
                return SSLContext.getDefault();
            }
            SSLContext made = context;
            if (made == null) {
                made = SSLContext.getInstance("TLS");
                made.init(keyManagers(), trustManagers(), null);
                context = made;
            }
            return made;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("this platform cannot set up TLS: " + e.getMessage(), e);
        }
    }

    /** The cause and the cure of a client's failed handshake. */
    public String explain(SSLException failure) {
        String said = Text.printable(String.valueOf(failure.getMessage()));
        String lower = said.toLowerCase(Locale.ROOT);
        String advice;
        if (causedBy(failure, CertificateExpiredException.class)
                || causedBy(failure, CertificateNotYetValidException.class)) {
            advice = "its certificate has expired or is not yet valid; renew it, or check this machine's clock";
        } else if (failure instanceof SSLPeerUnverifiedException || lower.matches(".*no (subject alt|name match).*")) {
            advice = "its certificate is for another host; use a name or address that the certificate lists";
        } else if (causedBy(failure, CertificateException.class)) {
            advice = authorities == null
                    ? "its certificate is not from a CA that this platform trusts; give the file of the CA that signed it"
                    : "its certificate is not from the CA that was given; give the file of the CA that signed it";
        } else if (lower.matches(".*alert.*(certificate|unknown.ca|decrypt.error).*")) {
            advice = identity == null
                    ? "it wants a client certificate; give one, with its key"
                    : "it does not accept the client certificate; use one from a CA that it trusts";
        } else {
            return "TLS failed (" + said
                    + "); check that the port speaks TLS, and whether it wants a client certificate";
        }
        return "TLS failed, as " + advice;
    }

    private static boolean causedBy(Throwable failure, Class<? extends Throwable> kind) {
        Throwable cause = failure.getCause();
        return kind.isInstance(failure) || (cause != null && causedBy(cause, kind));
    }

    private KeyManager @Nullable [] keyManagers() throws GeneralSecurityException {
        if (identity == null) {
            return null;
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(identity.exposeAsKeyStore(), Identity.STORE_PASSWORD.toCharArray());
        return factory.getKeyManagers();
    }

    private TrustManager @Nullable [] trustManagers() throws GeneralSecurityException, IOException {
        if (authorities == null) {
            return null;
        }
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (X509Certificate authority : authorities) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }
}
