package org.ubipri.prisec.gateway.storage.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.net.SocketFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.gateway.testing.PostgresServer;

/** The host names are never looked up: every connection goes to the test's own server. */
public class PostgresTlsTest {
    private PostgresServer server;

    @Test
    void beyondLoopbackTheServerMustProveItsNameUnlessTheUrlSaysOtherwise(@TempDir Path directory) throws Exception {
        Pki pki = new Pki(directory);
        Files.writeString(pki.file("leaf.ext"), "subjectAltName=DNS:db.example,DNS:db_1,IP:::1\n");
        pki.issue("server", Pki.EC, "ca", 2);
        pki.issue("expired", Pki.EC, "ca", 0);
        pki.openssl("x509 -in ca.crt -addtrust serverAuth -out trusted.crt");
        String ca = "&sslrootcert=" + pki.file("ca.crt");
        try (PostgresServer own = PostgresServer.shared().standby()) {
            server = own;
            own.promote();
            refuses("db.example", ca, "offers no TLS", "sslmode=prefer");
            refuses("localhost,db.example", ca, "offers no TLS");
            refuses("127.0.0.1.example", ca, "offers no TLS");
            opens("localhost,127.0.0.2,[::1]", "");
            for (String choice : List.of("&sslmode=prefer", "&sslmode=disable", "&ssl=false")) {
                opens("db.example", choice);
            }

            own.secure(pki, "server");
            opens("db.example", ca);
            opens("other.example,db.example", ca);
            opens("other.example", "&sslmode=require");
            for (String host : List.of("db.example.", "DB.example", "db_1", "[::1]")) {
                opens(host, ca + "&sslmode=verify-full");
            }
            String root = "&sslrootcert=" + directory + "/";
            refuses("db.example", "", "~/.postgresql/root.crt is missing", "sslrootcert=FILE", "sslmode=prefer");
            refuses("db.example", root + "absent.crt", "absent.crt", "is missing");
            refuses("db.example", root + "ca.key", "ca.key", "not plain certificates");
            refuses("db.example", root + "trusted.crt", "trust settings");
            refuses("db.example", root + "stranger.crt", "not from the CA in", "stranger.crt");
            refuses("db.example", "&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory", "not from a trusted CA");
            refuses("other.example", ca, "for another host");
            refuses("[::2]", ca, "for another host");

            pki.issue("client", Pki.EC, "ca", 2);
            pki.openssl("pkey -traditional -in client.key -out bare.key");
            String client = ca + "&sslcert=" + pki.file("client.crt") + "&sslkey=" + directory;
            refuses("db.example", client + "/client.key", "pemKeyAlgorithm=EC");
            refuses("db.example", client + "/bare.key&pemKeyAlgorithm=EC", "PKCS #8");
            opens("db.example", client + "/client.key&pemKeyAlgorithm=EC");
            pki.openssl("pkcs8 -topk8 -in client.key -outform DER -passout pass:right -out encrypted.pk8");
            refuses("db.example", client + "/encrypted.pk8&sslpassword=wrong", "sslkey", "sslpassword");
            pki.openssl(
                    "pkcs12 -export -name user -in client.crt -inkey client.key -passout pass:right -out client.p12");
            refuses("db.example", client + "/client.p12&sslpassword=wrong", "sslkey", "sslpassword");
            opens("db.example", client + "/client.p12&sslpassword=right");

            own.secure(pki, "expired");
            refuses("db.example", ca, "has expired");
        }
    }

    private void opens(String hosts, String more) {
        assertThat(at(hosts, more).checkValue()).as(hosts + more).isEmpty();
    }

    private void refuses(String hosts, String more, String... words) {
        assertThatThrownBy(at(hosts, more)::checkValue, hosts + more).hasMessageContainingAll(words);
    }

    private Postgres at(String hosts, String more) {
        return new Postgres("jdbc:postgresql://" + hosts + "/postgres?user=prisec&loginTimeout=60&socketFactory="
                + ToOwnServer.class.getName() + "&socketFactoryArg=" + server.port() + more);
    }

    /** The driver connects only a socket that is not connected yet. */
    public static final class ToOwnServer extends SocketFactory {
        private final int port;

        public ToOwnServer(String port) {
            this.port = Integer.parseInt(port);
        }

        @Override
        public Socket createSocket() throws IOException {
            return new Socket("127.0.0.1", port);
        }

        @Override
        public Socket createSocket(String host, int ignored) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(String host, int ignored, InetAddress from, int fromPort) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(InetAddress host, int ignored) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(InetAddress host, int ignored, InetAddress from, int fromPort) throws IOException {
            return createSocket();
        }
    }
}
