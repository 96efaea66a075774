package org.ubipri.prisec.cli.selection;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.InputFiles;

/** An argument that is either the name of something built in, or a file. */
public final class NameOrFile {
    private NameOrFile() {}

    /** A built-in name wins, so that a stray file cannot change what it means; {@code ./name} is the file. */
    public static <T> T read(String argument, Function<String, T> byName, Function<String, T> parser) {
        try {
            return byName.apply(argument);
        } catch (InvalidInputException unknownName) {
            if (argument.matches(".*[./\\\\].*") || Files.isRegularFile(Path.of(argument))) {
                return InputFiles.parse(Path.of(argument), parser);
            }
            throw unknownName;
        }
    }
}
