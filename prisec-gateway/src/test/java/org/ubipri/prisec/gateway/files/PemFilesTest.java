package org.ubipri.prisec.gateway.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
        write("indented.crt", pki.text("ec.crt").indent(4));
        write("one-line.key", pki.text("ec.key").replace('\n', ' '));
        write("joined.crt", pki.text("middle.crt").strip() + "\uFEFF" + pki.text("ec.crt"));
        Files.writeString(pki.file("latin.crt"), "friendlyName: Küche\n" + pki.text("ec.crt"), ISO_8859_1);
        write("umlaut.crt", "friendlyName: Küche\n" + pki.text("ec.crt"));
        makeOtherKinds();
    }

    private static void makeOtherKinds() throws Exception {
        pki.issue("k1", "ec -pkeyopt ec_paramgen_curve:secp256k1", "middle", 2);
        pki.issue("explicit", Pki.EC + " -pkeyopt ec_param_enc:explicit", "middle", 2);
        pki.issue("short", "rsa:512", "middle", 2);
        pki.issue("pss", "rsa-pss", "middle", 2);
        Files.writeString(pki.file("index"), "");
        write("ca.cnf", "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\n");
        for (String command : List.of(
                "ca -config ca.cnf -gencrl -crldays 1 -cert ca.crt -keyfile ca.key -out list.crl",
                "crl2pkcs7 -in list.crl -out empty.p7b",
                "crl2pkcs7 -nocrl -certfile ec.crt -out ec.p7b",
                "crl2pkcs7 -nocrl -certfile ec.crt -outform DER -out p7b.der",
                "pkcs12 -export -in ec.crt -inkey ec.key -passout pass:sesame -out ec.p12",
                "pkcs12 -in ec.p12 -passin pass:sesame -nodes -out unpacked.pem",
                "pkcs8 -topk8 -nocrypt -in ec.key -outform DER -out pkcs8.der",
                "pkcs8 -topk8 -in ec.key -passout pass:sesame -outform DER -out locked.der",
                "ec -in ec.key -outform DER -out sec1.der",
                "ec -in ec.key -no_public -out no-public.key",
                "ec -in ec.key -conv_form compressed -out compressed.key",
                "rsa -in rsa.key -traditional -outform DER -out pkcs1.der",
                "rsa -in rsa.key -RSAPublicKey_out -out rsa.pub",
                "req -in ec.csr -outform DER -out csr.der",
                "req -in ec.csr -newhdr -out new.csr",
                "pkey -in ec.key -pubout -out ec.pub",
                "pkey -in rsa.key -text -out text.key",
                "x509 -in ec.crt -addreject serverAuth -out trusted.crt",
                "genpkey -algorithm X25519 -out x25519.key",
                "genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem",
                "dsaparam -genkey -out dsa.key 1024",
                "pkey -traditional -in dsa.key -out dsa-bare.key")) {
            pki.openssl(command);
        }
        write("haproxy.pem", pki.text("dh.pem") + pki.text("list.crl") + pki.text("all.pem"));
        write("trusted.crt", pki.text("trusted.crt") + pki.text("middle.crt"));
        write("ssh.key", pki.text("ec.key").replace(" PRIVATE", " OPENSSH PRIVATE"));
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
            ec.crt,      pasted.key,     ec
            all.pem,                   , ec
            haproxy.pem,               , ec
            unpacked.pem,              , ec
            indented.crt, one-line.key,  ec
            joined.crt,  no-public.key,  ec
            ec.crt,      unmarked.key,   ec
            latin.crt,   compressed.key, ec
            umlaut.crt,  compressed.key, ec
            ec.p7b,      ec.key,         ec
            trusted.crt, ec.key,         ec
            rsa.crt,     text.key,       rsa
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
            ec.der,  ec.key,          it is a certificate in DER
            ec.p12,  ec.key,          it is a PKCS #12 store
            p7b.der, ec.key,          it is a PKCS #7 bundle in DER
            csr.der, ec.key,          it is DER of another kind
            ec.crt,  pkcs8.der,       it is a private key in DER
            ec.crt,  sec1.der,        it is a private key in DER
            rsa.crt, pkcs1.der,       it is a private key in DER
            ec.crt,  locked.der,      it is an encrypted key in DER
            index,   ec.key,          expected PEM
            ec.csr,  ec.key,          only a certificate request
            new.csr, ec.key,          only a certificate request
            list.crl, ec.key,         only a revocation list
            empty.p7b, ec.key,        it holds no certificate
            ec.crt,  ec.pub,          only a public key
            rsa.crt, rsa.pub,         only a public key
            ec.crt,  curve,           only an algorithm's parameters
            ec.crt,  dh.pem,          only an algorithm's parameters
            ec.crt,  ssh.key,         only an SSH key
            ec.crt,  dsa.key,         it is a DSA key
            ec.crt,  dsa-bare.key,    it is a DSA key
            ec.crt,  x25519.key,      which cannot sign
            k1.crt,  k1.key,          the key's curve is not one that Java's TLS has
            short.crt, short.key,     the key is too short
            ec.crt,  explicit.key,    the key has explicit curve parameters
            explicit.crt, ec.key,     Java cannot read a certificate in it
            rsa.crt, pss.key,         the key does not match the certificate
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
