package org.ubipri.prisec.cli.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Searches files for a key. */
final class KeyFiles {
    private KeyFiles() {}

    /** As hex digits or as bytes. A file whose name ends in .backup is unzipped. */
    static List<Path> holding(String hex, Path directory) throws IOException {
        List<String> forms = List.of(hex, new String(HexFormat.of().parseHex(hex), ISO_8859_1));
        List<Path> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                try (InputStream in = Files.newInputStream(file)) {
                    byte[] bytes = (file.toString().endsWith(".backup") ? new GZIPInputStream(in) : in).readAllBytes();
                    if (forms.stream().anyMatch(new String(bytes, ISO_8859_1)::contains)) {
                        found.add(file);
                    }
                }
            }
        }
        return found;
    }
}
