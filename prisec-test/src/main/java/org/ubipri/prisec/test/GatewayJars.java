package org.ubipri.prisec.test;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.spi.text.Text;

/**
 * Loads the gateway from the jars inside this one, and shares only the JDK with the application. On one class path the
 * application would get the gateway's web server, database and migrations, and the gateway the application's versions.
 */
final class GatewayJars {
    private static @Nullable ClassLoader loader;

    private GatewayJars() {}

    /** One for the process, so that a second gateway finds its classes loaded. */
    static synchronized ClassLoader loader() {
        if (loader == null) {
            try {
                loader = new URLClassLoader("prisec-gateway", unpack(), ClassLoader.getPlatformClassLoader());
            } catch (IOException e) {
                throw new UncheckedIOException("cannot unpack the gateway into the temporary directory", e);
            }
        }
        return loader;
    }

    private static URL[] unpack() throws IOException {
        Path directory = Files.createTempDirectory("prisec-test-jars");
        directory.toFile().deleteOnExit();
        List<URL> jars = new ArrayList<>();
        for (String name :
                Text.resource(GatewayJars.class, "gateway/class-path").split(",", -1)) {
            Path jar = directory.resolve(Path.of(name).getFileName());
            jar.toFile().deleteOnExit();
            try (InputStream content = requireNonNull(GatewayJars.class.getResourceAsStream(name), name)) {
                Files.copy(content, jar);
            }
            jars.add(jar.toUri().toURL());
        }
        return jars.toArray(URL[]::new);
    }
}
