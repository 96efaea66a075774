package org.ubipri.prisec.gateway.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.InputFiles;
import org.ubipri.prisec.internal.Fields;
import org.ubipri.prisec.internal.Text;
import org.ubipri.prisec.mqtt.internal.Identity;
import org.ubipri.prisec.mqtt.internal.Pem;
import org.ubipri.prisec.mqtt.internal.Tls;

/** Reads the PEM files that options name, so that every error names its file. */
public final class PemFiles {

    private PemFiles() {}

    /** What a client trusts and shows. Each file is optional. */
    public static Tls client(@Nullable Path authorities, @Nullable Path certificate, @Nullable Path key) {
        Tls tls = authorities == null ? Tls.PLATFORM : read(authorities, Tls.PLATFORM::trusting);
        Identity identity = identity(certificate, key);
        return identity == null ? tls : tls.showing(identity);
    }

    /** Null if neither is given. With no file of its own, the key is in the certificate's. */
    public static @Nullable Identity identity(@Nullable Path certificate, @Nullable Path key) {
        if (certificate == null) {
            if (key != null) {
                throw new InvalidInputException(
                        Text.printable(key.toString()), "a key needs its certificate; name that file too");
            }
            return null;
        }
        List<X509Certificate> chain = read(certificate, Pem::certificates);
        Pem.Key secret = read(key == null ? certificate : key, Pem::key);
        return Fields.at(certificate + (key == null ? "" : " and " + key), () -> Identity.of(chain, secret));
    }

    private static <T> T read(Path file, Function<String, T> parser) {
        return InputFiles.parseBytes(file, bytes -> parser.apply(decode(bytes)));
    }

    /** PEM itself is ASCII, so it survives comments in another encoding, and UTF-16 without its mark. */
    private static String decode(byte[] bytes) {
        try {
            return Text.decode(bytes);
        } catch (InvalidInputException e) {
            return new String(bytes, ISO_8859_1).replace("\0", "");
        }
    }
}
