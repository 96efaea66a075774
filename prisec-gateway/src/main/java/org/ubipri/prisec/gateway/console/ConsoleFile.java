package org.ubipri.prisec.gateway.console;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.http.MediaType;
import org.springframework.util.DigestUtils;

/** One of the console's files, from the class path. */
record ConsoleFile(MediaType type, byte[] bytes, String eTag) {
    /** With a dot only before the extension, no path can leave the folder. */
    private static final Pattern PATH = Pattern.compile("/[a-z0-9][a-z0-9/-]*\\.(html|css|js|svg)");

    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
    private static final String CHART_LIBRARY = "/vendor/chart.js";

    /** By path. Callers share the bytes, however slowly they take them. */
    private static final Map<String, ConsoleFile> PACKAGED = new ConcurrentHashMap<>();

    static Optional<ConsoleFile> at(String path) throws IOException {
        ConsoleFile cached = PACKAGED.get(path);
        return cached != null ? Optional.of(cached) : read(path);
    }

    private static Optional<ConsoleFile> read(String path) throws IOException {
        Matcher parts = PATH.matcher(path);
        if (!parts.matches()) {
            return Optional.empty();
        }
        ClassPathResource resource =
                new ClassPathResource(path.equals(CHART_LIBRARY) ? chartLibrary() : "console" + path);
        if (!resource.isReadable()) {
            return Optional.empty();
        }
        MediaType type = MediaType.parseMediaType(TYPES.get(parts.group(1)) + ";charset=utf-8");
        byte[] bytes = resource.getContentAsByteArray();
        ConsoleFile file = new ConsoleFile(type, bytes, DigestUtils.md5DigestAsHex(bytes));
        // A file outside a jar is a developer's source, whose edits must show on a reload.
        return Optional.of(resource.isFile() ? file : PACKAGED.computeIfAbsent(path, first -> file));
    }

    /** A WebJar has its version in its paths. */
    private static String chartLibrary() throws IOException {
        Properties webJar =
                PropertiesLoaderUtils.loadAllProperties("META-INF/maven/org.webjars.npm/chart.js/pom.properties");
        return "META-INF/resources/webjars/chart.js/" + webJar.getProperty("version") + "/dist/chart.umd.min.js";
    }
}
