package org.ubipri.prisec.keys.spi.site;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/**
 * A span of local time on some days. One that passes midnight belongs to the day on which it begins.
 *
 * @param days empty for every day, holidays included
 * @param from in minutes after midnight
 * @param to likewise, up to 24 hours. If it is less than {@code from}, it is on the next day
 */
public record Window(Set<Day> days, int from, int to) {
    private static final int DAY_MINUTES = 24 * 60;
    private static final Pattern TIME = Pattern.compile("(\\d{1,2}):([0-5]\\d)(?::00)?");

    static Window read(Fields fields) {
        fields.only("days", "from", "to");
        List<Day> days = fields.has("days") ? fields.list("days", Day::parse) : List.of();
        if (fields.has("days") && days.isEmpty()) {
            throw new InvalidInputException("days", "the list is empty; name some days, or leave it out for every day");
        }
        int from = fields.parsed("from", Window::minutesOf);
        int to = fields.parsed("to", Window::minutesOf);
        if (from == DAY_MINUTES) {
            throw new InvalidInputException("from", "a window cannot begin at 24:00; use 00:00 on the next day");
        }
        if (from == to) {
            throw new InvalidInputException(
                    "to", "it equals from, which could mean no time or a whole day; a whole day is 00:00 to 24:00");
        }
        return new Window(setOf(days), from, to == 0 ? DAY_MINUTES : to);
    }

    /** Reads what {@link #toString} gives. */
    static Window parse(String text) {
        List<String> words = List.of(text.split("[ -]", -1));
        int times = words.size() - 2;
        return new Window(
                setOf(words.subList(0, times).stream().map(Day::parse).collect(Collectors.toList())),
                minutesOf(words.get(times)),
                minutesOf(words.get(times + 1)));
    }

    boolean opensOn(Day day) {
        return days.isEmpty() || days.contains(day);
    }

    LocalDateTime startOn(LocalDate date) {
        return date.atStartOfDay().plusMinutes(from);
    }

    LocalDateTime endOn(LocalDate date) {
        return date.atStartOfDay().plusMinutes(end());
    }

    boolean covers(Window other) {
        boolean coversDays = days.isEmpty() || (!other.days.isEmpty() && days.containsAll(other.days));
        return coversDays && from <= other.from && end() >= other.end();
    }

    Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        if (!days.isEmpty()) {
            document.put("days", days.stream().map(Day::toString).collect(Collectors.toList()));
        }
        document.put("from", timeOf(from));
        document.put("to", timeOf(to));
        return document;
    }

    /** Such as {@code mon fri 08:00-18:00}. */
    @Override
    public String toString() {
        return days.stream().map(day -> day + " ").collect(Collectors.joining()) + timeOf(from) + "-" + timeOf(to);
    }

    private int end() {
        return to > from ? to : to + DAY_MINUTES;
    }

    private static Set<Day> setOf(List<Day> days) {
        return Collections.unmodifiableSet(new TreeSet<>(days));
    }

    private static int minutesOf(String time) {
        Matcher parts = TIME.matcher(time);
        int minutes = parts.matches() ? Integer.parseInt(parts.group(1)) * 60 + Integer.parseInt(parts.group(2)) : -1;
        if (minutes < 0 || minutes > DAY_MINUTES) {
            throw new InvalidInputException(
                    Text.quote(time) + " is not a time of day; use hours and minutes from 00:00 to 24:00");
        }
        return minutes;
    }

    private static String timeOf(int minutes) {
        return String.format(Locale.ROOT, "%02d:%02d", minutes / 60, minutes % 60);
    }
}
