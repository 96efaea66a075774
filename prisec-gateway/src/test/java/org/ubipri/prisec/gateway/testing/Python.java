package org.ubipri.prisec.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the manual's Python programs, with the interpreter in {@code AIOCOAP_PYTHON} or else {@code python3}. */
public final class Python {
    public static final String INTERPRETER = System.getenv().getOrDefault("AIOCOAP_PYTHON", "python3");

    private Python() {}

    /** Skips the test unless this module can be imported; in CI it fails. */
    public static void require(String module) throws InterruptedException {
        boolean found;
        try {
            found = new ProcessBuilder(INTERPRETER, "-c", "import " + module)
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException absent) {
            found = false;
        }
        assertFalse(!found && "true".equals(System.getenv("CI")), INTERPRETER + " must have " + module + " in CI");
        assumeTrue(found, INTERPRETER + " with " + module + " is not installed");
    }

    /** The first Python block of a page in docs. */
    public static String programIn(String page) throws IOException {
        String text = Files.readString(Path.of("..", "docs", page));
        int start = text.indexOf("```python\n") + "```python\n".length();
        return text.substring(start, text.indexOf("```", start));
    }

    /** Returns what it printed, errors too. */
    public static String run(String program, Map<String, String> variables, byte[] input, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(INTERPRETER, "-c", program));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(variables);
        builder.environment().put("no_proxy", "127.0.0.1");
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input);
        }
        return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    }
}
