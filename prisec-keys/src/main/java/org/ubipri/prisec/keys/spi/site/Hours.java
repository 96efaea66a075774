package org.ubipri.prisec.keys.spi.site;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;

/** The times at which a level counts, which documents call {@code during}. With no windows it always counts. */
public record Hours(List<Window> windows) {
    public static final Hours ALWAYS = new Hours(List.of());

    /** How far {@link #nextChange} looks. Holidays can put the next change any distance away. */
    private static final Duration HORIZON = Duration.ofDays(8);

    private static final int MOST_WINDOWS = 24;
    private static final String SEPARATOR = " and ";

    private record Span(Instant start, Instant end) {
        boolean includes(Instant time) {
            return !time.isBefore(start) && time.isBefore(end);
        }
    }

    /** From the document of a level. */
    public static Hours read(Fields level) {
        if (!level.has("during")) {
            return ALWAYS;
        }
        List<Window> windows = level.objects("during", Window::read);
        if (windows.isEmpty() || windows.size() > MOST_WINDOWS) {
            throw new InvalidInputException(
                    "during", "expected 1 to " + MOST_WINDOWS + " windows; leave the field out for all hours");
        }
        return new Hours(List.copyOf(windows));
    }

    /** Reads what {@link #toString} gives. */
    public static Hours parse(String text) {
        return text.isEmpty()
                ? ALWAYS
                : new Hours(
                        Stream.of(text.split(SEPARATOR, -1)).map(Window::parse).collect(Collectors.toList()));
    }

    public boolean isAlways() {
        return windows.isEmpty();
    }

    public boolean includes(Instant time, Environment place) {
        return isAlways() || spans(time, time, place).stream().anyMatch(span -> span.includes(time));
    }

    /** The first time after this one at which {@link #includes} answers otherwise, or eight days later if that is sooner. */
    public Instant nextChange(Instant time, Environment place) {
        Instant limit = time.plus(HORIZON);
        List<Span> spans = spans(time, limit, place);
        Predicate<Instant> inside = instant -> spans.stream().anyMatch(span -> span.includes(instant));
        boolean insideNow = inside.test(time);
        return spans.stream()
                .map(span -> insideNow ? span.end() : span.start())
                .filter(edge -> edge.isAfter(time) && edge.isBefore(limit) && inside.test(edge) != insideNow)
                .min(Comparator.naturalOrder())
                .orElse(limit);
    }

    /** Whether each of the other's windows lies within one of these. */
    public boolean covers(Hours other) {
        return isAlways()
                || (!other.isAlways()
                        && other.windows.stream()
                                .allMatch(inner -> windows.stream().anyMatch(outer -> outer.covers(inner))));
    }

    public List<Map<String, Object>> toDocument() {
        return windows.stream().map(Window::toDocument).collect(Collectors.toList());
    }

    /** It is stored, and the audit trail's readers parse it. */
    @Override
    public String toString() {
        return windows.stream().map(Window::toString).collect(Collectors.joining(SEPARATOR));
    }

    /** All that touch this range, and some more. */
    private List<Span> spans(Instant from, Instant to, Environment place) {
        List<Span> spans = new ArrayList<>();
        // Clocks that go back over midnight show a date again after the next has begun.
        LocalDate last = place.dateAt(to).plusDays(1);
        for (LocalDate date = place.dateAt(from).minusDays(1); !date.isAfter(last); date = date.plusDays(1)) {
            for (Window window : windows) {
                if (window.opensOn(place.dayOf(date))) {
                    spans.add(new Span(place.instantOf(window.startOn(date)), place.instantOf(window.endOn(date))));
                }
            }
        }
        return spans;
    }
}
