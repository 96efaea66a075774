package org.ubipri.prisec.gateway.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.Pki;
import org.ubipri.prisec.mqtt.spi.connection.Connection;
import org.ubipri.prisec.mqtt.spi.connection.Endpoint;
import org.ubipri.prisec.mqtt.spi.options.BrokerAddress;

/** What OpenSSL writes, put to use with a Mosquitto that wants a client certificate. */
class PemHandshakeTest {
    private static Pki pki;

    @AutoClose
    private static Mosquitto broker;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        pki = new Pki(directory);
        pki.issue("server", Pki.EC, "middle", 2);
        pki.issue("ec", Pki.EC, "middle", 2);
        pki.issue("ed448", "ed448", "middle", 2);
        pki.issue("pss", "rsa-pss", "middle", 2);
        pki.issue(
                "pss384", "rsa-pss -pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_mgf1_md:sha384", "ca", 2);
        pki.openssl("rsa -traditional -in pss.key -out pss-bare.key");
        pki.openssl("x509 -in ca.crt -trustout -setalias home -out no-settings.pem");
        for (String use : List.of("serverAuth", "clientAuth", "anyExtendedKeyUsage")) {
            pki.openssl("x509 -in ca.crt -addtrust %1$s -out trust-%1$s.pem", use);
            pki.openssl("x509 -in ca.crt -addreject %1$s -out reject-%1$s.pem", use);
        }
        pki.openssl("x509 -in ca.crt -addtrust serverAuth -addreject serverAuth -out both.pem");
        pki.openssl("x509 -in middle.crt -addreject serverAuth -out reject-middle.pem");
        pki.openssl("x509 -in stranger.crt -addreject serverAuth -out reject-stranger.pem");
        pki.openssl("x509 -in ca.crt -text -out text.pem");
        pki.openssl("crl2pkcs7 -nocrl -certfile stranger.crt -certfile ca.crt -out bundle.p7b");
        pki.openssl("cms -sign -in leaf.ext -signer ca.crt -inkey ca.key -outform PEM -out signed.cms");
        Files.writeString(pki.file("old-label.pem"), pki.text("ca.crt").replace(" CERT", " X509 CERT"));
        pki.openssl("x509 -in ca.crt -outform DER -out no-uses.der");
        // Trust settings whose list of trusted uses is there, and empty.
        Files.write(pki.file("no-uses.der"), new byte[] {0x30, 2, 0x30, 0}, StandardOpenOption.APPEND);
        Files.writeString(
                pki.file("no-uses.pem"),
                "-----BEGIN TRUSTED CERTIFICATE-----\n%s\n-----END TRUSTED CERTIFICATE-----\n"
                        .formatted(
                                Base64.getMimeEncoder().encodeToString(Files.readAllBytes(pki.file("no-uses.der")))));
        broker = Mosquitto.start(pki.listener("server"), "require_certificate true");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "no-settings.pem",
                "trust-serverAuth.pem",
                "trust-anyExtendedKeyUsage.pem",
                "reject-clientAuth.pem",
                "reject-stranger.pem ca.crt",
                "text.pem",
                "old-label.pem",
                "bundle.p7b",
                "signed.cms",
                "ec.csr ca.key ca.crt"
            })
    void trustsTheCaIn(String files) throws Exception {
        assertThat(connects(files, "ec.crt", "ec.key")).isTrue();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            reject-serverAuth.pem,              its trust settings rule out server authentication
            reject-anyExtendedKeyUsage.pem,     its trust settings rule out server authentication
            trust-clientAuth.pem,               its trust settings rule out server authentication
            no-uses.pem,                        its trust settings rule out server authentication
            both.pem,                           its trust settings rule out server authentication
            ca.crt reject-serverAuth.pem,       its trust settings rule out server authentication
            middle.crt reject-serverAuth.pem,   its trust settings rule out server authentication
            stranger.crt reject-serverAuth.pem, trust settings reject its certificate or one above it
            ca.crt reject-middle.pem,           trust settings reject its certificate or one above it
            """)
    void doesNotTrustACaThatItsSettingsRuleOut(String files, String words) {
        assertThatThrownBy(() -> connects(files, "ec.crt", "ec.key")).hasMessageContaining(words);
    }

    @ParameterizedTest
    @CsvSource({"pss.crt, pss.key", "pss.crt, pss-bare.key", "pss384.crt, pss384.key"})
    void signsWith(String certificate, String key) throws Exception {
        assertThat(connects("ca.crt", certificate, key)).isTrue();
    }

    /** Both ends are Java's, since not every Mosquitto asks for Ed448. */
    @ParameterizedTest
    @ValueSource(strings = {"ed448", "pss", "pss384"})
    void servesWith(String name) throws Exception {
        SSLContext context = PemFiles.client(pki.file("ca.crt"), pki.file(name + ".crt"), pki.file(name + ".key"))
                .context();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = context.getServerSocketFactory().createServerSocket(0, 1, loopback);
                SSLSocket client =
                        (SSLSocket) context.getSocketFactory().createSocket(loopback, server.getLocalPort());
                SSLSocket served = (SSLSocket) server.accept()) {
            Thread serving = new Thread(served::getSession);
            serving.start();

            assertThat(client.getSession().getPeerPrincipal().getName()).isEqualTo("CN=" + name);
            serving.join();
        }
    }

    /** The CA's file is the named ones joined. */
    private static boolean connects(String authorities, String certificate, String key) throws Exception {
        StringBuilder joined = new StringBuilder();
        for (String name : authorities.split(" ")) {
            joined.append(pki.text(name));
        }
        BrokerAddress address = BrokerAddress.parse("mqtts://127.0.0.1:" + broker.port())
                .secured(PemFiles.client(
                        Files.writeString(pki.file("joined.pem"), joined), pki.file(certificate), pki.file(key)));
        Connection connection = Connection.open(new Endpoint(address, null, Duration.ofMinutes(1), 1), arrival -> {});
        boolean open = connection.isOpen();
        connection.close();
        return open;
    }
}
