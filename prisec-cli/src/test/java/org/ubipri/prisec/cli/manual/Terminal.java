package org.ubipri.prisec.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.cli.testing.Program;

/** A bash that the manual is typed into. Only the ports are changed, to free ones. */
final class Terminal implements AutoCloseable {
    private final Path directory;
    private final Map<String, String> ports;
    private final Pattern anyPort;
    private final Program bash;
    private int commands;

    Terminal(Path directory, Map<String, String> ports, Map<String, String> variables) throws IOException {
        this.directory = directory;
        this.ports = ports;
        this.anyPort = Pattern.compile("\\b(" + String.join("|", ports.keySet()) + ")\\b");
        this.bash = new Program(directory, variables, List.of("bash"));
        run("exec 2>&1; set -e -o pipefail; sleep() { command sleep 0.1; }");
        // A failed command ends the shell, and what it had started would run on.
        run("trap 'kill $(jobs -p) 2>/dev/null' EXIT");
    }

    /** Every command of an {@code sh} block must succeed. A {@code console} block must print what it shows. */
    void type(Snippet snippet) throws IOException {
        if (snippet.kind().equals("sh")) {
            // curl succeeds whatever the status is.
            assertThat(run(snippet.text())).as("%s", snippet).doesNotContain("about:blank");
            return;
        }
        for (String step : Stream.of(snippet.text().split("(?m)^\\$ ")).skip(1).toList()) {
            String command = step.substring(0, step.indexOf('\n'));
            String shown = step.substring(command.length() + 1);
            if (command.startsWith("cat ")) {
                Files.writeString(directory.resolve(command.substring("cat ".length())), shown);
            } else {
                assertThat(run("{ " + command + "; } || true"))
                        .as("%s: %s", snippet, command)
                        .matches(withGaps(onFreePorts(shown)));
            }
        }
    }

    /** Returns what was printed meanwhile. */
    String run(String script) throws IOException {
        Path file = Files.writeString(Files.createTempFile(directory, "typed", ".sh"), onFreePorts(script));
        int start = bash.out().length();
        String end = "[command " + ++commands + " ended]";
        bash.type(". '" + file + "' </dev/null; printf '" + end + "'\n").until(end);
        return bash.out().substring(start, bash.out().indexOf(end));
    }

    private String onFreePorts(String text) {
        return anyPort.matcher(text).replaceAll(port -> ports.get(port.group()));
    }

    private static Pattern withGaps(String shown) {
        return Pattern.compile(
                Stream.of(shown.split("(?m)^…\n|…", -1)).map(Pattern::quote).collect(Collectors.joining(".*?")),
                Pattern.DOTALL);
    }

    @Override
    public void close() {
        bash.close();
    }
}
