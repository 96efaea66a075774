package org.ubipri.prisec.mqtt.spi.tls;

import static org.ubipri.prisec.spi.util.Causes.causedBy;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.util.Locale;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Host;
import org.ubipri.prisec.spi.text.Text;

/** Whom one end of TLS trusts, and the certificate that it presents. Immutable. */
public final class Tls {
    /** The platform's authorities, and no certificate of our own. */
    public static final Tls PLATFORM = new Tls(null, null);

    private final Pem.@Nullable Authorities authorities;
    private final @Nullable TlsIdentity identity;
    private volatile @Nullable SSLContext context;

    private Tls(Pem.@Nullable Authorities authorities, @Nullable TlsIdentity identity) {
        this.authorities = authorities;
        this.identity = identity;
    }

    /** Trusts the certificates in this PEM text, and no others. One that its trust settings rule out is refused. */
    public Tls trusting(String pem) {
        Pem.Authorities read = Pem.authorities(pem);
        read.trusted().removeIf(each -> RejectingTrust.touches(each, read.rejected()));
        if (read.trusted().isEmpty()) {
            throw new InvalidInputException("its trust settings rule out server authentication; give another CA, or"
                    + " change them, as with openssl x509 -clrreject -addtrust serverAuth");
        }
        return new Tls(read, identity);
    }

    public Tls withIdentity(TlsIdentity newIdentity) {
        return new Tls(authorities, newIdentity);
    }

    public boolean isPlatform() {
        return authorities == null && identity == null;
    }

    @Nullable
    public TlsIdentity identity() {
        return identity;
    }

    /** Speaks TLS as a client over {@code socket}, and returns once the server has proved to be {@code host}. */
    public Socket handshake(Socket socket, String host, int port) throws IOException {
        SSLSocket secure = (SSLSocket) context().getSocketFactory().createSocket(socket, host, port, true);
        if (!Host.isAddress(host) && secure.getClass().getName().startsWith("sun.")) {
            JdkServerName.announce(secure, host);
        }
        secure.setSoTimeout(socket.getSoTimeout());
        secure.startHandshake();
        if (!CertificateNames.include((X509Certificate) secure.getSession().getPeerCertificates()[0], host)) {
            throw new SSLPeerUnverifiedException("the certificate is for another name");
        }
        return secure;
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

    /** Why a client's handshake failed, and what to do. */
    public String explain(SSLException failure) {
        String said = Text.printable(String.valueOf(failure.getMessage()));
        String lower = said.toLowerCase(Locale.ROOT);
        String advice;
        if (causedBy(failure, CertificateExpiredException.class)
                || causedBy(failure, CertificateNotYetValidException.class)) {
            advice = "its certificate has expired or is not yet valid; renew it, or check this machine's clock";
        } else if (failure instanceof SSLPeerUnverifiedException || lower.matches(".*no (subject alt|name match).*")) {
            advice = "its certificate is for another host; use a name or address that the certificate lists";
        } else if (causedBy(failure, RejectingTrust.Rejected.class)) {
            advice =
                    "the CA file's trust settings reject its certificate or one above it; have it issued by a trusted CA";
        } else if (causedBy(failure, CertificateException.class)) {
            advice = authorities == null
                    ? "its certificate is not from a CA that this platform trusts; give the file of the CA that signed it"
                    : "its certificate is not from the CA that was given; give the file of the CA that signed it";
        } else if (lower.contains("no supported certificateverify")) {
            advice = "it takes no client certificate with this kind of key; use one with an RSA or P-256 key";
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

    private KeyManager @Nullable [] keyManagers() throws GeneralSecurityException {
        if (identity == null) {
            return null;
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(identity.exposeAsKeyStore(), TlsIdentity.STORE_PASSWORD.toCharArray());
        return factory.getKeyManagers();
    }

    private TrustManager @Nullable [] trustManagers() throws GeneralSecurityException, IOException {
        if (authorities == null) {
            return null;
        }
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (X509Certificate authority : authorities.trusted()) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        TrustManager[] usual = factory.getTrustManagers();
        return authorities.rejected().isEmpty()
                ? usual
                : new TrustManager[] {new RejectingTrust((X509TrustManager) usual[0], authorities.rejected())};
    }
}
