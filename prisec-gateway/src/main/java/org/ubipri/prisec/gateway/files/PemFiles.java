package org.ubipri.prisec.gateway.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.Certificate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.mqtt.spi.tls.Pem;
import org.ubipri.prisec.mqtt.spi.tls.PemKey;
import org.ubipri.prisec.mqtt.spi.tls.Tls;
import org.ubipri.prisec.mqtt.spi.tls.TlsIdentity;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** Reads the PEM files that options name, so that every error names its file. */
public final class PemFiles {
    private static final List<Binary> BINARIES = List.of(
            Binary.convertible("a certificate in DER", Certificate::getInstance, "x509 -inform DER"),
            Binary.convertible("a PKCS #12 store", Pfx::getInstance, "pkcs12 -nodes"),
            Binary.convertible("a PKCS #7 bundle in DER", ContentInfo::getInstance, "pkcs7 -inform DER"),
            Binary.convertible("a private key in DER", PrivateKeyInfo::getInstance, "pkey -inform DER"),
            Binary.convertible("an encrypted key in DER", EncryptedPrivateKeyInfo::getInstance, "pkey -inform DER"),
            Binary.convertible("a private key in DER", RSAPrivateKey::getInstance, "pkey -inform DER"),
            Binary.convertible(
                    "a private key in DER", der -> ECPrivateKey.getInstance(der).getKey(), "pkey -inform DER"),
            new Binary("DER of another kind", der -> {}, "give the file of a certificate or a private key"));

    private PemFiles() {}

    /** A format that is given in place of PEM by mistake. {@code parser} throws on any other. */
    private record Binary(String name, Consumer<ASN1Sequence> parser, String advice) {
        static Binary convertible(String name, Consumer<ASN1Sequence> parser, String command) {
            return new Binary(name, parser, "convert it with openssl " + command + " -in OLD -out NEW");
        }

        boolean describes(byte[] bytes) {
            try {
                parser.accept(requireNonNull(ASN1Sequence.getInstance(bytes)));
                return true;
            } catch (RuntimeException e) {
                return false;
            }
        }
    }

    /** What a client trusts and shows. Each file is optional. */
    public static Tls client(@Nullable Path authorities, @Nullable Path certificate, @Nullable Path key) {
        Tls tls = authorities == null ? Tls.PLATFORM : read(authorities, Tls.PLATFORM::trusting);
        TlsIdentity identity = identity(certificate, key);
        return identity == null ? tls : tls.withIdentity(identity);
    }

    /** Null if neither is given. With no file of its own, the key is in the certificate's. */
    public static @Nullable TlsIdentity identity(@Nullable Path certificate, @Nullable Path key) {
        if (certificate == null) {
            if (key != null) {
                throw new InvalidInputException(
                        Text.printable(key.toString()), "a key needs its certificate; name that file too");
            }
            return null;
        }
        List<X509Certificate> chain = read(certificate, Pem::certificates);
        PemKey secret = read(key == null ? certificate : key, Pem::key);
        return Fields.at(certificate + (key == null ? "" : " and " + key), () -> TlsIdentity.of(chain, secret));
    }

    /** PEM is ASCII, so the encoding of any text around it does not matter. */
    private static <T> T read(Path file, Function<String, T> parser) {
        return InputFiles.parseBytes(file, bytes -> {
            refuseBinary(bytes);
            return parser.apply(new String(bytes, US_ASCII));
        });
    }

    private static void refuseBinary(byte[] bytes) {
        for (Binary kind : BINARIES) {
            if (kind.describes(bytes)) {
                throw new InvalidInputException("it is " + kind.name() + ", where PEM is expected; " + kind.advice());
            }
        }
    }
}
