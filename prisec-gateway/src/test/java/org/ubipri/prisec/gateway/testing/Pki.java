package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A private CA and its certificates, as OpenSSL writes them. Each is NAME.crt with NAME.key. */
public final class Pki {
    public static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";

    private final Path directory;

    /** Makes {@code ca}, {@code middle} under it, and an unrelated {@code stranger}. */
    public Pki(Path directory) throws Exception {
        this.directory = directory;
        Files.writeString(file("leaf.ext"), "subjectAltName=IP:127.0.0.1\n");
        Files.writeString(file("middle.ext"), "basicConstraints=critical,CA:TRUE\n");
        for (String root : List.of("ca", "stranger")) {
            openssl("req -x509 -nodes -days 2 -newkey %1$s -subj /CN=%2$s -keyout %2$s.key -out %2$s.crt", EC, root);
        }
        sign("middle", EC, "ca", 2, "middle.ext");
    }

    /** For 127.0.0.1. NAME.crt holds its issuer's certificate too. With 0 days it has expired. */
    public void issue(String name, String keyType, String issuer, int days) throws Exception {
        sign(name, keyType, issuer, days, "leaf.ext");
        Files.writeString(file(name + ".crt"), text(name + ".crt") + text(issuer + ".crt"));
    }

    public Path file(String name) {
        return directory.resolve(name);
    }

    public String text(String name) throws IOException {
        return Files.readString(file(name));
    }

    /** Lines of mosquitto.conf for a listener with this certificate. */
    public String listener(String name) {
        return "cafile %s\ncertfile %s\nkeyfile %s".formatted(file("ca.crt"), file(name + ".crt"), file(name + ".key"));
    }

    public void openssl(String arguments, Object... values) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(Mosquitto.program("openssl").toString()));
        command.addAll(List.of(arguments.formatted(values).split(" ")));
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
    }

    private void sign(String name, String keyType, String issuer, int days, String extensions) throws Exception {
        openssl("req -nodes -newkey %1$s -subj /CN=%2$s -keyout %2$s.key -out %2$s.csr", keyType, name);
        openssl(
                "x509 -req -in %1$s.csr -out %1$s.crt -CA %2$s.crt -CAkey %2$s.key -CAcreateserial -days %3$s -extfile %4$s",
                name, issuer, days, extensions);
    }
}
