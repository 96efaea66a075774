package org.ubipri.prisec.gateway.remote;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.testing.Pki;

class PemFilesTest {
    private static Pki pki;

    @BeforeAll
    static void makeFiles(@TempDir Path directory) throws Exception {
        pki = new Pki(directory);
        pki.issue("ec", Pki.EC, "middle", 2);
        pki.issue("p521", "ec -pkeyopt ec_paramgen_curve:P-521", "middle", 2);
        pki.issue("rsa", "rsa:2048", "middle", 2);
        pki.issue("ed", "ed25519", "middle", 2);
        pki.issue("old", Pki.EC, "middle", 0);
        for (String name : List.of("ec", "p521", "rsa")) {
            pki.openssl("pkey -traditional -in %1$s.key -out %1$s-bare.key", name);
        }
        pki.openssl("pkey -in ec.key -aes128 -passout pass:sesame -out locked.key");
        pki.openssl("pkey -traditional -in rsa.key -aes128 -passout pass:sesame -out locked-bare.key");
        pki.openssl("x509 -in ec.crt -outform DER -out ec.der");
        pki.openssl("ecparam -name prime256v1 -out curve");
        write("with-curve.key", pki.text("curve") + pki.text("ec-bare.key"));
        write("notepad.crt", "\uFEFF" + pki.text("ec.crt").replace("\n", "\r\n"));
        write("notepad.key", "\uFEFF" + pki.text("ec-bare.key").replace("\n", "\r\n"));
        Files.writeString(pki.file("powershell.key"), pki.text("ec.key"), UTF_16);
        Files.writeString(pki.file("unmarked.key"), pki.text("ec.key"), UTF_16LE);
        write("pasted.key", pki.text("ec.key").replace("\n", "\u00a0\n"));
        write("all.pem", "Bag Attributes\n" + pki.text("middle.crt") + pki.text("ec.key") + pki.text("ec.crt"));
        write("cut.key", pki.text("rsa.key").substring(0, 28 + 65 * 5));
        write("cut.crt", pki.text("ec.crt").substring(0, 200));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            ec.crt,      ec.key,         ec
            ec.crt,      ec-bare.key,    ec
            ec.crt,      with-curve.key, ec
            p521.crt,    p521-bare.key,  p521
            rsa.crt,     rsa.key,        rsa
            rsa.crt,     rsa-bare.key,   rsa
            ed.crt,      ed.key,         ed
            notepad.crt, notepad.key,    ec
            ec.crt,      powershell.key, ec
            ec.crt,      unmarked.key,   ec
            ec.crt,      pasted.key,     ec
            all.pem,                   , ec
            """)
    void readsAKeyAndItsChainAsPeopleSaveThem(String certificate, String key, String name) throws Exception {
        var store = PemFiles.identity(pki.file(certificate), key == null ? null : pki.file(key))
                .exposeAsKeyStore();

        assertThat(Stream.of(store.getCertificateChain("prisec"))
                        .map(each -> ((X509Certificate) each)
                                .getSubjectX500Principal()
                                .getName()))
                .containsExactly("CN=" + name, "CN=middle");
    }

    @Test
    void theFixturesAreInTheOlderFormats() throws Exception {
        assertThat(pki.text("rsa-bare.key")).contains("BEGIN RSA PRIVATE KEY");
        assertThat(pki.text("ec-bare.key")).contains("BEGIN EC PRIVATE KEY");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            ec.crt,  old.key,         old.key: the key does not match the certificate
            ec.crt,  rsa-bare.key,    the key does not match the certificate
            ec.crt,  p521-bare.key,   the key does not match the certificate
            rsa.crt, ec.key,          the key does not match the certificate
            old.crt, old.key,         the certificate expired at 20
            ec.crt,  locked.key,      locked.key: the key has a passphrase
            rsa.crt, locked-bare.key, the key has a passphrase
            rsa.crt, cut.key,         cut.key: the key in it is damaged
            cut.crt, ec.key,          cut.crt: a certificate in it is damaged
            ec.key,  ec.crt,          ec.key: it holds no certificate
            ec.der,  ec.key,          expected PEM
            ec.crt,  ec.crt,          ec.crt: it holds no private key
            ec.crt,  absent.key,      absent.key: there is no such file
            """)
    void namesTheFileAndTheFault(String certificate, String key, String words) {
        assertThatThrownBy(() -> PemFiles.identity(pki.file(certificate), pki.file(key)))
                .isInstanceOf(InvalidInputException.class)
                .message()
                .contains(words, "; ")
                .hasLineCount(1)
                .doesNotContainPattern("[A-Za-z0-9+]{40}");
    }

    private static void write(String name, String text) throws Exception {
        Files.writeString(pki.file(name), text);
    }
}
