package org.ubipri.prisec.spi.text;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;

/**
 * One object of a JSON, YAML or CSV document, read field by field so that every error names its field. Field names
 * match in any letter case, and a null counts as absent.
 */
public final class Fields {
    private static final Pattern THOUSANDS_OR_DECIMAL = Pattern.compile("[1-9]\\d{0,2}\\.000");

    private final Map<String, Object> valuesByFoldedName = new LinkedHashMap<>();
    private final List<String> names = new ArrayList<>();

    private Fields(Map<?, ?> members) {
        for (Map.Entry<?, ?> member : members.entrySet()) {
            String name = String.valueOf(member.getKey());
            String folded = Names.fold(name);
            if (valuesByFoldedName.containsKey(folded)) {
                throw new InvalidInputException(Text.printable(name), "given twice; keep one");
            }
            valuesByFoldedName.put(folded, member.getValue());
            names.add(name);
        }
    }

    public static Fields parse(String json) {
        return of(Json.parse(json));
    }

    public static Fields of(@Nullable Object tree) {
        if (tree instanceof Map<?, ?> members) {
            return new Fields(members);
        }
        throw new InvalidInputException("expected an object with named fields");
    }

    /** Refuses any other field, since a misspelt restriction would otherwise be dropped in silence. */
    public Fields only(String... known) {
        List<String> folded = Stream.of(known).map(Names::fold).collect(Collectors.toList());
        for (String name : names) {
            if (!folded.contains(Names.fold(name))) {
                throw new InvalidInputException(
                        Text.printable(name), "unknown field; " + Names.advice(name, Arrays.asList(known)));
            }
        }
        return this;
    }

    /** The field names as they were written. */
    public List<String> names() {
        return List.copyOf(names);
    }

    public boolean has(String name) {
        return valuesByFoldedName.get(Names.fold(name)) != null;
    }

    /** Reads a field of any shape; what {@code reader} refuses is reported at that field. */
    public <T> T value(String name, Function<Object, T> reader) {
        Object value = valuesByFoldedName.get(Names.fold(name));
        if (value == null) {
            throw new InvalidInputException(name, "this field is required");
        }
        return at(name, () -> reader.apply(value));
    }

    /** Applies one of this class's readers, as in {@code optional("owner", fields::text)}, if the field is there. */
    public <T> Optional<T> optional(String name, Function<String, T> read) {
        return has(name) ? Optional.of(read.apply(name)) : Optional.empty();
    }

    public String text(String name) {
        return value(name, Fields::asText);
    }

    /** Reads text, or a number as its digits, without the spaces around it. */
    public <T> T parsed(String name, Function<String, T> parser) {
        return value(name, value -> parser.apply(Text.trim(asText(value))));
    }

    public <T> Optional<T> optionalParsed(String name, Function<String, T> parser) {
        return optional(name, field -> parsed(field, parser));
    }

    public long number(String name, long least, long most) {
        return value(name, value -> asWholeNumber(value, least, most));
    }

    public Optional<Long> optionalNumber(String name, long least, long most) {
        return optional(name, field -> number(field, least, most));
    }

    public boolean flag(String name) {
        return value(name, value -> switch (Names.fold(
                value instanceof Map || value instanceof List ? "" : value.toString())) {
            case "true", "yes" -> true;
            case "false", "no" -> false;
            default -> throw new InvalidInputException("expected true or false");
        });
    }

    public <T> T object(String name, Function<Fields, T> reader) {
        return value(name, value -> reader.apply(of(value)));
    }

    /** A list of objects. */
    public <T> List<T> objects(String name, Function<Fields, T> reader) {
        return items(name, item -> reader.apply(of(item)));
    }

    /** A list of texts, each read as {@link #parsed} does. */
    public <T> List<T> list(String name, Function<String, T> parser) {
        return items(name, item -> parser.apply(Text.trim(asText(item))));
    }

    /** Runs {@code read}, and reports what it refuses at {@code field}. */
    public static <T> T at(String field, Supplier<T> read) {
        try {
            return read.get();
        } catch (InvalidInputException e) {
            throw e.at(Text.printable(field));
        }
    }

    private <T> List<T> items(String name, Function<Object, T> reader) {
        if (!(value(name, value -> value) instanceof List<?> items)) {
            throw new InvalidInputException(name, "expected a list");
        }
        List<T> read = new ArrayList<>();
        for (Object item : items) {
            read.add(at(name + "[" + read.size() + "]", () -> reader.apply(item)));
        }
        return read;
    }

    private static String asText(@Nullable Object value) {
        if (value instanceof String || value instanceof Number) {
            return value.toString();
        }
        throw new InvalidInputException("expected text");
    }

    private static long asWholeNumber(Object value, long least, long most) {
        String expected = "expected a whole number from " + least + " to " + most;
        String digits = Text.trim(value.toString());
        if (THOUSANDS_OR_DECIMAL.matcher(digits).matches()) {
            throw new InvalidInputException(digits + " could be thousands or a decimal; write it without the point");
        }
        try {
            BigDecimal number = digits.length() > 64 ? null : new BigDecimal(digits);
            // A huge exponent would make the exact conversion run for minutes.
            if (number == null || Math.abs((long) number.scale()) > 64) {
                throw new InvalidInputException(expected);
            }
            long whole = number.longValueExact();
            if (whole < least || whole > most) {
                throw new InvalidInputException(expected + ", not " + whole);
            }
            return whole;
        } catch (NumberFormatException | ArithmeticException e) {
            throw new InvalidInputException(expected);
        }
    }
}
