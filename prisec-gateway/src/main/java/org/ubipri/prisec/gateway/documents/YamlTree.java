package org.ubipri.prisec.gateway.documents;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.files.InputFiles;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Turns YAML's nodes into JSON's tree. No object is ever constructed from a tag, and only what JSON would call a
 * number or a boolean becomes one, so ids such as {@code 007}, {@code no} and {@code 2026-01-01} stay as written.
 */
final class YamlTree {
    private static final int MAX_ALIASES = 10_000;

    /** The parser's time grows with the square of a word's length. */
    private static final int LONGEST_LINE = 100_000;

    /** Fields that allow more when they are absent, which a blank one must not come to mean. */
    private static final Set<String> RESTRICTIONS =
            Set.of("readers", "writers", "suites", "protectas", "provewriter", "during", "days");

    /** What a line has before its value. Text from a web page has no-break spaces there. */
    private static final Pattern LAYOUT = Pattern.compile("(?m)^[ \u00a0-]*+([\\w.-]++:[ \u00a0]++)?");

    /** How many more values than characters a document may unfold into through its aliases. */
    private static final int MAX_UNFOLDED = 200_000;

    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,30})(\\.\\d{1,30})?");
    private static final Set<Tag> PLAIN_TAGS =
            Set.of(Tag.MAP, Tag.SEQ, Tag.STR, Tag.INT, Tag.FLOAT, Tag.BOOL, Tag.NULL, Tag.TIMESTAMP);

    private static final String TOO_DEEP =
            "the YAML is nested deeper than the limit of " + Json.MAX_NESTING + " levels";

    private final int mostValues;
    private int values;

    private YamlTree(int mostValues) {
        this.mostValues = mostValues;
    }

    static @Nullable Object parse(String file) {
        requireShortLines(file);
        String text = file.indexOf('\u00a0') < 0
                ? file
                : LAYOUT.matcher(file).replaceAll(layout -> layout.group().replace('\u00a0', ' '));
        LoaderOptions limits = new LoaderOptions();
        limits.setCodePointLimit(InputFiles.LARGEST_SITE_BYTES);
        limits.setMaxAliasesForCollections(MAX_ALIASES);
        limits.setNestingDepthLimit(Json.MAX_NESTING);
        try {
            Node root = new Composer(countingParser(text, limits), new Resolver(), limits).getSingleNode();
            return root == null ? null : new YamlTree(text.length() + MAX_UNFOLDED).read(root, 0);
        } catch (MarkedYAMLException e) {
            // The full message quotes the line, which can hold a secret.
            String problem = Text.printable(Objects.requireNonNullElse(e.getProblem(), "it cannot be read"));
            throw new InvalidInputException(
                    position(e.getProblemMark()),
                    problem.equals("but found another document")
                            ? "a second document begins here; remove the line of dashes, or give each a file of its own"
                            : "not valid YAML: " + problem + likelyCause(text));
        } catch (ReaderException e) {
            throw new InvalidInputException(
                    "line " + Text.lineAt(text, text.indexOf(e.getCodePoint())),
                    "not valid YAML: it has the character U+%04X, which may be invisible; remove it"
                            .formatted(e.getCodePoint()));
        } catch (InvalidInputException e) {
            throw e;
        } catch (YAMLException | IllegalArgumentException e) {
            // SnakeYAML throws the latter for a malformed tag.
            throw new InvalidInputException("not valid YAML: " + Text.printable(String.valueOf(e.getMessage())));
        }
    }

    /** SnakeYAML has no limit on the number of nodes, and its error for deep nesting names no line. */
    private static Parser countingParser(String text, LoaderOptions limits) {
        return new ParserImpl(new StreamReader(text), limits) {
            private long nodes;
            private int depth;

            @Override
            public Event getEvent() {
                Event event = super.getEvent();
                if (event instanceof NodeEvent) {
                    DocumentLimits.checkValues(++nodes);
                }
                if (event instanceof CollectionStartEvent && ++depth > Json.MAX_NESTING) {
                    throw new InvalidInputException(position(event.getStartMark()), TOO_DEEP);
                }
                if (event instanceof CollectionEndEvent) {
                    depth--;
                }
                if (event instanceof ScalarEvent scalar) {
                    DocumentLimits.checkTextLength(scalar.getValue().length());
                }
                return event;
            }
        };
    }

    private static void requireShortLines(String text) {
        int length = 0;
        int word = 0;
        for (int i = 0; i < text.length(); i++) {
            length = text.charAt(i) == '\n' || text.charAt(i) == '\r' ? 0 : length + 1;
            word = length == 0 || " ,:[{".indexOf(text.charAt(i)) >= 0 ? 0 : word + 1;
            DocumentLimits.checkTextLength(word);
            if (length > LONGEST_LINE) {
                throw new InvalidInputException(
                        "line " + Text.lineAt(text, i),
                        "it is longer than the limit of " + LONGEST_LINE + " characters; break it up, or use JSON");
            }
        }
    }

    /** The parser stumbles over these far from where they are, and nobody sees the last. */
    private static String likelyCause(String text) {
        if (text.stripLeading().startsWith("//") || text.stripLeading().startsWith("/*")) {
            return "; JSON has no comments and YAML's start with #, so remove the one at the top";
        }
        if (text.stripLeading().startsWith("```")) {
            return "; remove the lines with a code block's ``` marks";
        }
        int noBreakSpace = text.indexOf('\u00a0');
        return noBreakSpace < 0
                ? ""
                : "; line " + Text.lineAt(text, noBreakSpace)
                        + " has a no-break space, as text from a web page may: make it an ordinary one";
    }

    private @Nullable Object read(Node node, int depth) {
        if (++values > mostValues) {
            throw problem(node, "aliases unfold into more than the limit of " + MAX_UNFOLDED + " extra values");
        }
        DocumentLimits.checkValues(values);
        if (!PLAIN_TAGS.contains(node.getTag())) {
            throw problem(node, "tags are not read; remove it, or put quotes around the text");
        }
        if (node instanceof ScalarNode scalar) {
            return readScalar(scalar);
        }
        if (depth == Json.MAX_NESTING) {
            throw problem(node, TOO_DEEP);
        }
        if (node instanceof SequenceNode sequence) {
            List<Object> items = new ArrayList<>();
            sequence.getValue().forEach(item -> items.add(read(item, depth + 1)));
            return items;
        }
        return readMapping((MappingNode) node, depth + 1);
    }

    private Map<Object, Object> readMapping(MappingNode mapping, int depth) {
        Map<Object, Object> members = new LinkedHashMap<>();
        List<Node> merged = new ArrayList<>();
        for (NodeTuple member : mapping.getValue()) {
            Node value = member.getValueNode();
            if (!(member.getKeyNode() instanceof ScalarNode key)) {
                throw problem(member.getKeyNode(), "expected a field name");
            } else if (key.getTag().equals(Tag.MERGE)) {
                merged.addAll(value instanceof SequenceNode several ? several.getValue() : List.of(value));
            } else if (members.containsKey(key.getValue())) {
                throw problem(key, Text.quote(key.getValue()) + " is given twice; keep one");
            } else if (isBlank(value) && RESTRICTIONS.contains(Names.fold(key.getValue()))) {
                throw problem(key, Text.quote(key.getValue()) + " is blank; give it a value, or remove it");
            } else {
                members.put(key.getValue(), read(value, depth));
            }
        }
        for (Node source : merged) {
            if (!(read(source, depth) instanceof Map<?, ?> inherited)) {
                throw problem(source, "<< takes an object with named fields");
            }
            inherited.keySet().removeAll(members.keySet());
            members.putAll(inherited);
        }
        return members;
    }

    private static boolean isBlank(Node node) {
        return node instanceof ScalarNode scalar && scalar.getValue().isEmpty();
    }

    private static @Nullable Object readScalar(ScalarNode scalar) {
        String text = scalar.getValue();
        if (scalar.getTag().equals(Tag.STR)) {
            return text;
        }
        if (scalar.getTag().equals(Tag.NULL)) {
            return null;
        }
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return Boolean.valueOf(text);
        }
        return NUMBER.matcher(text).matches() ? new BigDecimal(text) : text;
    }

    private static InvalidInputException problem(Node node, String problem) {
        return new InvalidInputException(position(node.getStartMark()), problem);
    }

    private static String position(@Nullable Mark mark) {
        return mark == null ? "" : "line " + (mark.getLine() + 1) + ", column " + (mark.getColumn() + 1);
    }
}
