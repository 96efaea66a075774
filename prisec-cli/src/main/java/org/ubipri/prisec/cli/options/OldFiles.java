package org.ubipri.prisec.cli.options;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps what a command would otherwise overwrite. */
public final class OldFiles {
    private OldFiles() {}

    /** Renames a file, if it exists, to the first free one of NAME.old1, NAME.old2 and so on. */
    public static void setAside(Path file) throws IOException {
        for (int number = 1; Files.exists(file); number++) {
            Path aside = file.resolveSibling(file.getFileName() + ".old" + number);
            if (!Files.exists(aside)) {
                Files.move(file, aside);
            }
        }
    }
}
