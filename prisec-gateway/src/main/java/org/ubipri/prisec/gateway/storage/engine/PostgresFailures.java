package org.ubipri.prisec.gateway.storage.engine;

import static org.ubipri.prisec.spi.util.Causes.causedBy;

import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.GT;
import org.ubipri.prisec.gateway.storage.StoreException;
import org.ubipri.prisec.spi.text.Text;

/**
 * Names the cause of a failed connection to PostgreSQL, and its fix. Nothing quotes the URL, which may hold a password.
 *
 * @param caFile the URL's {@code sslrootcert}
 */
record PostgresFailures(SQLException failure, @Nullable String caFile) {
    private static final String SERVER = "the PostgreSQL server named by --database ";
    private static final String GIVE_CA = "add sslrootcert=FILE to the URL with the CA that signed its certificate, or"
            + " sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory for Java's CAs";
    private static final String UNCHECKED = ". On a trusted network, sslmode=prefer does without the check";

    StoreException explain() {
        String cause = Stream.of(ofFiles(), ofTls(), ofNetwork())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(this::ofState);
        return new StoreException(SERVER + cause, failure);
    }

    private @Nullable String ofFiles() {
        String ca = caFile == null ? "~/.postgresql/root.crt" : Text.quote(caFile);
        if (says("Could not open SSL root certificate file {0}.")) {
            return "cannot be checked over TLS, as the CA file " + ca + " is missing or unreadable; " + GIVE_CA
                    + UNCHECKED;
        }
        if (says("Loading the SSL root certificate {0} into a TrustManager failed.")) {
            return "cannot be checked over TLS, as the CA file " + ca + " is not plain certificates, which alone"
                    + " PostgreSQL's driver reads; give the CA's certificate. If the file has it beside keys,"
                    + " trust settings or other text, openssl x509 -in FILE -out NEW takes it out";
        }
        if (says("Could not open SSL certificate file {0}.")
                || says("Loading the SSL certificate {0} into a KeyManager failed.")) {
            return "cannot be shown the client certificate, whose file is missing or damaged; check sslcert in the URL";
        }
        if (says("Could not read SSL key file {0}.")
                || says("Could not decrypt SSL key file {0}.")
                || says("Could not find a java cryptographic algorithm: {0}.")
                || says("Could not load the private key")) {
            return "cannot be shown the client certificate, as PostgreSQL's driver cannot read its key; check sslkey in"
                    + " the URL, and sslpassword if the key is encrypted, which works best in a PKCS #12 file (.p12)."
                    + " A PEM key must be PKCS #8, which openssl pkey -in FILE -out NEW makes of any other, and"
                    + " an EC key needs pemKeyAlgorithm=EC";
        }
        return null;
    }

    private @Nullable String ofTls() {
        if (says("The server does not support SSL.")) {
            return "offers no TLS; set ssl = on there" + UNCHECKED;
        }
        if (says("The hostname {0} could not be verified by hostnameverifier {1}.")) {
            return "has a TLS certificate for another host; use a name or address that the certificate lists";
        }
        if (causedBy(failure, CertificateExpiredException.class)
                || causedBy(failure, CertificateNotYetValidException.class)) {
            return "has a TLS certificate that has expired or is not yet valid; renew it, or check this machine's clock";
        }
        if (causedBy(failure, CertificateException.class)) {
            return "has a TLS certificate that is not from "
                    + (caFile == null ? "a trusted CA" : "the CA in " + Text.quote(caFile)) + "; " + GIVE_CA;
        }
        if (causedBy(failure, SSLException.class)) {
            return "broke off the TLS handshake; its log says why. It may not accept the client certificate (sslcert)";
        }
        return null;
    }

    private @Nullable String ofNetwork() {
        if (causedBy(failure, UnknownHostException.class)) {
            return "cannot be reached, as its host is unknown; check the spelling and the network";
        }
        if (causedBy(failure, ConnectException.class) || causedBy(failure, NoRouteToHostException.class)) {
            return "cannot be reached, as nothing answers there; check its host and port, and that it runs";
        }
        if (causedBy(failure, SocketTimeoutException.class) || says("Connection attempt timed out.")) {
            return "cannot be reached, as it gave no answer in time; check its host and port, and any firewall";
        }
        if (says("Could not find a server with specified targetServerType: {0}")) {
            return "is a standby, or takes no writes; name the primary";
        }
        if (says("An error occurred while setting up the SSL connection.")) {
            return "does not answer as PostgreSQL does; check its port";
        }
        return null;
    }

    private String ofState() {
        String state = String.valueOf(failure.getSQLState());
        return switch (state) {
            case "28P01", "08004" -> "refused the login; check the user, and the password in PGPASSFILE";
            // The server's words tell a missing user, pg_hba.conf and a missing client certificate apart.
            case "28000" -> "refused the login (" + said() + "); check the user, and the server's pg_hba.conf";
            case "3D000" -> "has no such database; create it, or check its name";
            case "42501" -> "does not let its user in (" + said() + "); grant that right";
            case "53300" -> "has no connection to spare; raise its max_connections, or the user's limit";
            case "57P03" -> "is starting, stopping or recovering; try again shortly";
            default -> "cannot be used (SQL state " + state + ": " + said() + "); check the URL, and the server's log";
        };
    }

    private String said() {
        return Text.printable(String.valueOf(failure.getMessage()));
    }

    /** The driver's SQL states do not tell its own failures apart. Its messages do, in whichever language it speaks. */
    private boolean says(String template) {
        String message = String.valueOf(failure.getMessage());
        return Stream.of(GT.tr(template, "\n", "\n").split("\n")).allMatch(message::contains);
    }
}
