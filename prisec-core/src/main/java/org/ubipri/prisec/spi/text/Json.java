package org.ubipri.prisec.spi.text;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/** JSON as a tree of maps, lists, strings, numbers and booleans. No reflection, so shrinkers need no rules. */
public final class Json {
    public static final int MAX_NESTING = 64;

    private static final int LONGEST_NUMBER = 64;
    private static final Pattern POSITION = Pattern.compile("line \\d+ column \\d+");

    /** Characters that copying and editing often leave in a document. */
    private static final Pattern STRAY_TEXT = Pattern.compile("```|(?<![^\\s,{])/[/*]|[\u00a0\u201c\u201d\\x1a]");

    /** An object too large to hold as a tree. Its members are made as they are written, so it can be written once. */
    public record Members(Iterator<? extends Map.Entry<?, ?>> each) {}

    private Json() {}

    public static @Nullable Object parse(String text) {
        String document = Text.withoutByteOrderMark(text);
        if (document.trim().isEmpty()) {
            throw new InvalidInputException("expected a JSON document, but found nothing");
        }
        return parse(new StringReader(document), document);
    }

    /**
     * Reads from {@code source}, which must have no byte-order mark.
     *
     * @param document the same text, to explain a fault with; empty if it is too large to hold beside its tree
     */
    public static @Nullable Object parse(Reader source, String document) {
        JsonReader reader = new JsonReader(source);
        reader.setStrictness(Strictness.STRICT);
        try {
            Object tree = read(reader, 0);
            if (reader.peek() != JsonToken.END_DOCUMENT) {
                throw notJson(reader, document);
            }
            return tree;
        } catch (IOException | NumberFormatException e) {
            // Gson's own message may quote the input, which can be a key.
            throw notJson(reader, document);
        }
    }

    /** On one line. Values that JSON has no type for are written as their {@code toString()}. */
    public static String write(Object tree) {
        return render(tree, "");
    }

    public static String writeIndented(Object tree) {
        return render(tree, "  ");
    }

    private static @Nullable Object read(JsonReader reader, int depth) throws IOException {
        return switch (reader.peek()) {
            case BEGIN_OBJECT -> readObject(reader, deeper(depth));
            case BEGIN_ARRAY -> readArray(reader, deeper(depth));
            case STRING -> reader.nextString();
            case BOOLEAN -> reader.nextBoolean();
            case NUMBER -> readNumber(reader);
            default -> {
                reader.nextNull();
                yield null;
            }
        };
    }

    private static int deeper(int depth) {
        if (depth == MAX_NESTING) {
            throw new InvalidInputException("the JSON is nested deeper than the limit of " + MAX_NESTING + " levels");
        }
        return depth + 1;
    }

    private static BigDecimal readNumber(JsonReader reader) throws IOException {
        String digits = reader.nextString();
        if (digits.length() > LONGEST_NUMBER) {
            throw new InvalidInputException(previousField(reader), "the number has too many digits");
        }
        return new BigDecimal(digits);
    }

    private static Map<String, Object> readObject(JsonReader reader, int depth) throws IOException {
        Map<String, Object> members = new LinkedHashMap<>();
        reader.beginObject();
        while (reader.hasNext()) {
            String name = reader.nextName();
            if (members.containsKey(name)) {
                throw new InvalidInputException(previousField(reader), "given twice; keep one");
            }
            members.put(name, read(reader, depth));
        }
        reader.endObject();
        return members;
    }

    private static List<Object> readArray(JsonReader reader, int depth) throws IOException {
        List<Object> items = new ArrayList<>();
        reader.beginArray();
        while (reader.hasNext()) {
            items.add(read(reader, depth));
        }
        reader.endArray();
        return items;
    }

    private static String previousField(JsonReader reader) {
        return Text.printable(reader.getPreviousPath().replaceFirst("^\\$\\.?", ""));
    }

    private static InvalidInputException notJson(JsonReader reader, String document) {
        Matcher position = POSITION.matcher(reader.toString());
        return new InvalidInputException(
                "not valid JSON" + (position.find() ? " near " + position.group() : "") + "; " + likelyFix(document));
    }

    private static String likelyFix(String document) {
        Matcher stray = STRAY_TEXT.matcher(document);
        if (!stray.find()) {
            return "look for a missing or extra quote, comma or brace";
        }
        return "line " + Text.lineAt(document, stray.start()) + " has "
                + switch (stray.group().charAt(0)) {
                    case '`' -> "a code block's ``` marks: remove them";
                    case 0x1a -> "a Ctrl-Z character, which may be invisible: remove it";
                    case '/' -> "a comment, and JSON has none: remove it";
                    case '\u00a0' -> "a no-break space, as text from a web page may: make it an ordinary one";
                    default -> "curly quotes, as a word processor makes them: use straight ones";
                };
    }

    private static String render(Object tree, String indent) {
        StringWriter text = new StringWriter();
        try (JsonWriter writer = new JsonWriter(text)) {
            writer.setIndent(indent);
            emit(writer, tree);
        } catch (IOException e) {
            throw new IllegalStateException("a string could not be written to", e);
        }
        return text.toString();
    }

    private static void emit(JsonWriter writer, @Nullable Object value) throws IOException {
        if (value == null) {
            writer.nullValue();
        } else if (value instanceof Map<?, ?> members) {
            emit(writer, new Members(members.entrySet().iterator()));
        } else if (value instanceof Members members) {
            writer.beginObject();
            while (members.each.hasNext()) {
                Map.Entry<?, ?> member = members.each.next();
                emit(writer.name(String.valueOf(member.getKey())), member.getValue());
            }
            writer.endObject();
        } else if (value instanceof Iterable<?> items) {
            writer.beginArray();
            for (Object item : items) {
                emit(writer, item);
            }
            writer.endArray();
        } else if (value instanceof Number number) {
            writer.value(number);
        } else if (value instanceof Boolean flag) {
            writer.value(flag.booleanValue());
        } else {
            writer.value(value.toString());
        }
    }
}
