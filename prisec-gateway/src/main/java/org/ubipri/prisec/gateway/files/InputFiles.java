package org.ubipri.prisec.gateway.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Function;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Text;

/** Reads the files that options and settings name, so that every error names its file. */
public final class InputFiles {
    /** Several times a site of 100,000 devices. */
    public static final int LARGEST_SITE_BYTES = 64 << 20;

    private static final int MAX_BYTES = 16 << 20;
    private static final int LONGEST_SECRET = 4096;

    private InputFiles() {}

    public static byte[] bytes(Path file) {
        return bytes(file, MAX_BYTES);
    }

    private static byte[] bytes(Path file, int maxBytes) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw problem(file, "it is larger than the limit of " + (maxBytes >> 20) + " MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw problem(file, PrivateFiles.describe(e) + "; check the path and its permissions");
        }
    }

    public static <T> T parse(Path file, Function<String, T> parser) {
        return parse(file, MAX_BYTES, parser);
    }

    public static <T> T parse(Path file, int maxBytes, Function<String, T> parser) {
        return parseBytes(file, maxBytes, bytes -> parser.apply(Text.decode(bytes)));
    }

    public static <T> T parseBytes(Path file, Function<byte[], T> parser) {
        return parseBytes(file, MAX_BYTES, parser);
    }

    private static <T> T parseBytes(Path file, int maxBytes, Function<byte[], T> parser) {
        byte[] bytes = bytes(file, maxBytes);
        try {
            return parser.apply(bytes);
        } catch (InvalidInputException e) {
            throw problem(file, Objects.requireNonNull(e.getMessage()));
        }
    }

    /** The text of a file that holds one secret, without the space around it. {@code what} names it in errors. */
    public static String readSecret(Path file, String what) {
        return parse(file, text -> {
            String secret = Text.trim(text);
            if (secret.length() > LONGEST_SECRET || secret.lines().count() > 1) {
                throw new InvalidInputException("expected the " + what + " alone, on one line; remove the rest");
            }
            return secret;
        });
    }

    private static InvalidInputException problem(Path file, String problem) {
        return new InvalidInputException(Text.printable(file.toString()), problem);
    }
}
