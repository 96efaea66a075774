package org.ubipri.prisec.cli.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.ubipri.prisec.cli.manual.Snippet.ROOT;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cli.testing.Program;
import org.ubipri.prisec.gateway.documents.Documents;
import org.ubipri.prisec.gateway.testing.Mosquitto;
import org.ubipri.prisec.spi.text.Json;
import org.w3c.dom.Document;

/** Checks the snippets of the manual that {@link ManualIT} does not run, and what one run cannot show. */
class SnippetsTest {
    @TempDir
    Path directory;

    static Stream<Snippet> snippets() throws IOException {
        return Snippet.all().stream()
                .filter(snippet -> !snippet.isTyped() && !snippet.kind().equals("text"));
    }

    @ParameterizedTest
    @MethodSource("snippets")
    void isTrue(Snippet snippet) throws Exception {
        String text = snippet.text();
        switch (snippet.kind()) {
            case "java" ->
                assertExcerpt(
                        text, "examples/src/main/java", "examples/android/src/main/java", "examples/spring-boot/src");
            case "groovy" -> assertExcerpt(text, "examples/android/build.gradle", "examples/android/settings.gradle");
            case "c" -> assertExcerpt(text, "prisec-c/examples");
            case "sh not-run" -> assertCommandsNameRealThings(text);
            case "yaml" -> assertAgreesWithTheExampleSite(Documents.tree(text));
            case "json" -> assertThat(Json.parse(text)).isInstanceOf(Map.class);
            case "xml" -> assertNamesThisRelease(text);
            case "python" -> check(text, "python3", "-c", "import sys; compile(sys.stdin.read(), 'snippet', 'exec')");
            case "toml" -> check(text, "python3", "-c", "import sys, tomllib; tomllib.loads(sys.stdin.read())");
            case "js" -> check(text, "node", "--check");
            case "ini" -> assertThat(text.lines()).allMatch(line -> line.matches("\\[\\w+]|\\w+=.+"));
            default -> fail("no check is known for " + snippet);
        }
    }

    /** A background job may empty its log only after the wait has begun, and an old line would then end the wait. */
    @Test
    void everyAwaitedLogIsRemovedFirst() throws IOException {
        // The tutorial's logs are in try/, which it has just made.
        Pattern waiting = Pattern.compile("until grep [^;]* ([\\w.]+);");
        for (Snippet snippet : Snippet.all()) {
            waiting.matcher(snippet.text())
                    .results()
                    .forEach(wait ->
                            assertThat(snippet.text()).as("%s", snippet).startsWith("rm -f " + wait.group(1) + "\n"));
        }
    }

    /** The build compiles those programs, and the tests run them. */
    private static void assertExcerpt(String excerpt, String... places) throws IOException {
        List<String> programs = new ArrayList<>();
        for (String place : places) {
            try (Stream<Path> files = Files.walk(ROOT.resolve(place))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    programs.add(unindented(Files.readString(file)));
                }
            }
        }
        assertThat(programs.stream().anyMatch(program -> program.contains(unindented(excerpt))))
                .as("a program in %s has%n%s", List.of(places), excerpt)
                .isTrue();
    }

    private static String unindented(String code) {
        return code.lines().map(String::strip).collect(Collectors.joining("\n"));
    }

    /** These build the project, change it or the machine, or take many minutes. */
    private void assertCommandsNameRealThings(String script) throws Exception {
        check(script, "bash", "-n");
        Pattern.compile("(?<![\\w/-])prisec-[a-z]+(?![\\w.-])")
                .matcher(script)
                .results()
                .forEach(module -> assertThat(ROOT.resolve(module.group())).isDirectory());
        Pattern.compile("org\\.ubipri\\.prisec\\.(\\w+)[\\w.]+")
                .matcher(script)
                .results()
                .forEach(type -> assertThat(ROOT.resolve("prisec-%s/src/main/java/%s.java"
                                .formatted(type.group(1), type.group().replace('.', '/'))))
                        .exists());
    }

    private static void assertAgreesWithTheExampleSite(Object tree) throws IOException {
        Map<?, ?> site = (Map<?, ?>) Documents.tree(Files.readString(ROOT.resolve("examples/site.yaml")));
        if (((Map<?, ?>) tree).keySet().stream().anyMatch(site::containsKey)) {
            assertPartOf(site, tree);
        }
    }

    private static void assertPartOf(Object whole, Object part) {
        if (part instanceof Map<?, ?> fields && whole instanceof Map<?, ?> all) {
            fields.forEach((name, value) -> assertPartOf(all.get(name), value));
        } else {
            assertThat(part).isEqualTo(whole);
        }
    }

    private static void assertNamesThisRelease(String xml) throws Exception {
        Document dependency = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(xml.getBytes(UTF_8)));
        String module = dependency.getElementsByTagName("artifactId").item(0).getTextContent();
        String version = dependency.getElementsByTagName("version").item(0).getTextContent();

        assertThat(ROOT.resolve(module + "/pom.xml")).content().contains("<version>" + version + "</version>");
    }

    private void check(String input, String... command) throws Exception {
        Mosquitto.program(command[0]);
        try (Program checker = new Program(directory, Map.of(), List.of(command))) {
            checker.type(input).endInput().exits(0);
        }
    }
}
