package org.ubipri.prisec.cli.commands;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.ubipri.prisec.gateway.testing.Mosquitto;

/** The C compilers that some tests need. */
final class Compilers {
    private Compilers() {}

    /** Skips the test, except in CI, unless the compiler can build a program with this header and option. */
    static void require(Path directory, String compiler, String header, String option) throws Exception {
        Files.writeString(directory.resolve("probe.c"), "#include <" + header + ">\nint main(void) { return 0; }\n");
        Process probe = new ProcessBuilder(Mosquitto.program(compiler).toString(), "probe.c", option)
                .directory(directory.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assumeTrue(
                probe.waitFor() == 0 || "true".equals(System.getenv("CI")),
                compiler + " cannot build with " + header + " and " + option);
    }
}
