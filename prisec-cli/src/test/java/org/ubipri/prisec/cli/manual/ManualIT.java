package org.ubipri.prisec.cli.manual;

import static org.ubipri.prisec.cli.manual.Snippet.ROOT;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.gateway.testing.PostgresServer;
import org.ubipri.prisec.gateway.testing.Python;

/**
 * Types the tutorial into a shell, and then every other page, as a reader would who leaves the tutorial's gateway running.
 * A page that starts a gateway of its own gets a new folder and new ports.
 */
class ManualIT {
    private static final String TUTORIAL = "docs/tutorial.md";
    private static final String MAKES_VENV = "(?m)^python3 -m venv venv .*$";

    private static Path home;
    private static Map<String, String> ports;
    private static Terminal tutorial;

    @BeforeAll
    static void followTheTutorial(@TempDir Path directory) throws Exception {
        List.of("bash", "curl", "jq", "openssl", "mosquitto", "mosquitto_sub").forEach(Mosquitto::program);
        home = install(directory);
        ports = freePorts();
        tutorial = open(home, ports);
        follow(TUTORIAL, tutorial);
    }

    @AfterAll
    static void stop() {
        if (tutorial != null) {
            tutorial.close();
        }
    }

    /** Pages that replace a device's credentials come last, since the tutorial's file then stops working. */
    static Stream<String> pages() throws IOException {
        List<Snippet> typed = Snippet.all().stream().filter(Snippet::isTyped).toList();
        Set<String> last = typed.stream()
                .filter(snippet -> snippet.text().contains("/credentials"))
                .map(Snippet::page)
                .collect(Collectors.toSet());
        return typed.stream()
                .map(Snippet::page)
                .distinct()
                .sorted(Comparator.comparing(last::contains))
                .filter(page -> !page.equals(TUTORIAL));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyCommandWorks(String page, @TempDir Path directory) throws Exception {
        boolean ownGateway = types(page, "./prisec serve");
        try (Terminal terminal = ownGateway ? open(install(directory), freePorts()) : open(home, ports)) {
            if (!ownGateway) {
                terminal.run(tutorial.run("declare -f api; declare -p PRISEC_TOKEN"));
            }
            if (types(page, "initdb")) {
                terminal.run(PostgresServer.shellFunctions());
            }
            try {
                follow(page, terminal);
            } finally {
                // It is no child of the shell, so it would outlive a failed page.
                PostgresServer.stopIfRunning(directory.resolve("pg"));
            }
        }
    }

    private static void follow(String page, Terminal terminal) throws Exception {
        for (Snippet snippet : Snippet.of(page)) {
            if (snippet.isTyped()) {
                // The test's own Python has those packages, so nothing is downloaded here.
                String text = snippet.text().replaceAll(MAKES_VENV, "");
                if (!text.equals(snippet.text())) {
                    Python.require(snippet.text().contains("prisec-python") ? "aiocoap, prisec" : "aiocoap");
                    terminal.run(
                            "ln -sfn \"$(%s -c 'import sys; print(sys.prefix)')\" venv".formatted(Python.INTERPRETER));
                }
                terminal.type(new Snippet(page, snippet.line(), snippet.kind(), text));
            }
        }
    }

    private static boolean types(String page, String command) throws IOException {
        return Snippet.of(page).stream()
                .anyMatch(snippet -> snippet.isTyped() && snippet.text().contains(command));
    }

    /** Lays a folder out as the checkout is, with the built jars where the release archive has them. */
    private static Path install(Path directory) throws IOException {
        // Mosquitto and PostgreSQL do not run as root.
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
        Files.createDirectory(directory.resolve("examples"));
        for (String file :
                List.of("prisec", "LICENSE", "examples/site.yaml", "examples/devices.csv", "examples/mosquitto.acl")) {
            Files.copy(ROOT.resolve(file), directory.resolve(file));
        }
        for (String folder : List.of("examples/src", "examples/zigbee2mqtt", "examples/target")) {
            Files.createSymbolicLink(directory.resolve(folder), ROOT.resolve(folder));
        }
        for (String built : List.of("prisec.jar", "prisec-client.jar", "lib")) {
            Files.createSymbolicLink(
                    directory.resolve(built), Path.of("target", built).toAbsolutePath());
        }
        return directory;
    }

    private static Map<String, String> freePorts() throws IOException {
        Map<String, String> free = new HashMap<>();
        for (String port : List.of("8080", "8081", "1883", "1884", "1885", "5683", "5684", "5433")) {
            free.put(port, Integer.toString(Mosquitto.freePort()));
        }
        free.put("8443", free.get("8080"));
        free.put("8883", free.get("1883"));
        return free;
    }

    private static Terminal open(Path directory, Map<String, String> ports) throws IOException {
        String java = System.getProperty("java.home");
        String mosquitto = Mosquitto.program("mosquitto").getParent().toString();
        return new Terminal(
                directory,
                ports,
                Map.of(
                        "JAVA_HOME", java,
                        "JAVA_OPTS", String.join(" ", Program.QUICK_START),
                        "PATH", String.join(File.pathSeparator, java + "/bin", System.getenv("PATH"), mosquitto),
                        "no_proxy", "127.0.0.1",
                        "PRISEC_HTTP_PORT", ports.get("8080"),
                        "PRISEC_MQTT_PORT", ports.get("1883"),
                        "PRISEC_COAP_PORT", ports.get("5683")));
    }
}
