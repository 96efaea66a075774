package org.ubipri.prisec.cli.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A fenced block of the manual. {@code kind} is what follows its opening fence. */
record Snippet(String page, int line, String kind, String text) {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern FENCED = Pattern.compile("(?ms)^( *)```([^\n]*)\n(.*?)^ *```");

    static List<Snippet> all() throws IOException {
        List<Snippet> snippets = new ArrayList<>();
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            for (Path page : Stream.of(top, docs, Stream.of(ROOT.resolve("prisec-c/README.md")))
                    .flatMap(pages -> pages)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList()) {
                snippets.addAll(of(ROOT.relativize(page).toString()));
            }
        }
        return snippets;
    }

    static List<Snippet> of(String page) throws IOException {
        String text = Files.readString(ROOT.resolve(page));
        return FENCED.matcher(text)
                .results()
                .map(block -> new Snippet(
                        page,
                        (int) text.substring(0, block.start(3)).lines().count(),
                        block.group(2),
                        block.group(3).indent(-block.group(1).length())))
                .toList();
    }

    boolean isTyped() {
        return kind.equals("sh") || kind.equals("console");
    }

    @Override
    public String toString() {
        return page + ":" + line + " (" + kind + ")";
    }
}
