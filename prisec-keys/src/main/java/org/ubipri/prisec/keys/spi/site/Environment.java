package org.ubipri.prisec.keys.spi.site;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.time.zone.ZoneOffsetTransition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.text.Text;
import org.ubipri.prisec.spi.topics.Ids;

/**
 * A place that UbiPri knows.
 *
 * @param givenTimeZone null if it has never been set, or in a document that leaves it out
 * @param givenHolidays likewise
 */
public record Environment(
        String id,
        EnvironmentType type,
        @Nullable ZoneId givenTimeZone,
        @Nullable Set<LocalDate> givenHolidays) {
    private static final ZoneId UTC = ZoneId.of("UTC");

    public Environment(String id, EnvironmentType type) {
        this(id, type, null, null);
    }

    /** Reads what {@link #toDocument} gives. {@code others} are the fields that the caller reads. */
    public static Environment read(String id, Fields fields, String... others) {
        fields.only(Stream.concat(Stream.of("id", "type", "timeZone", "holidays"), Stream.of(others))
                .toArray(String[]::new));
        return new Environment(
                Ids.ofDocument(id, fields),
                fields.parsed("type", EnvironmentType::parse),
                fields.optionalParsed("timeZone", Environment::zoneNamed).orElse(null),
                fields.optional("holidays", name -> new TreeSet<>(fields.list(name, Environment::parseDate)))
                        .map(Collections::unmodifiableSet)
                        .orElse(null));
    }

    public static LocalDate parseDate(String date) {
        try {
            if (date.matches("\\d{4}-.*")) {
                return LocalDate.parse(date);
            }
        } catch (DateTimeParseException e) {
            // Answered below.
        }
        throw new InvalidInputException(Text.quote(date) + " is not a date; write one such as 2027-12-25");
    }

    /** A program that knows only of types must not move everyone's hours, so what it leaves out stays as it was. */
    public Environment over(Environment stored) {
        return new Environment(
                id,
                type,
                givenTimeZone == null ? stored.givenTimeZone : givenTimeZone,
                givenHolidays == null ? stored.givenHolidays : givenHolidays);
    }

    /** With the time zone and holidays given, also where they are the defaults. */
    public Environment withDefaults() {
        return new Environment(id, type, timeZone(), holidays());
    }

    public ZoneId timeZone() {
        return givenTimeZone == null ? UTC : givenTimeZone;
    }

    public Set<LocalDate> holidays() {
        return givenHolidays == null ? Set.of() : givenHolidays;
    }

    public Day dayOf(LocalDate date) {
        return holidays().contains(date) ? Day.HOLIDAY : Day.of(date.getDayOfWeek());
    }

    public LocalDate dateAt(Instant time) {
        return time.atZone(timeZone()).toLocalDate();
    }

    /** When the clocks there first show this time, or jump past it. */
    public Instant instantOf(LocalDateTime time) {
        ZoneOffsetTransition change = timeZone().getRules().getTransition(time);
        return change != null && change.isGap()
                ? change.getInstant()
                : time.atZone(timeZone()).toInstant();
    }

    /** For the audit trail. */
    public String inWords() {
        return id + " is " + type
                + (givenTimeZone == null ? "" : ", in the time zone " + givenTimeZone)
                + (holidays().isEmpty() ? "" : ", with the holidays " + Names.join(holidays()));
    }

    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("type", type.name());
        if (givenTimeZone != null) {
            document.put("timeZone", givenTimeZone.getId());
        }
        if (givenHolidays != null) {
            document.put(
                    "holidays", givenHolidays.stream().map(LocalDate::toString).collect(Collectors.toList()));
        }
        return document;
    }

    /** Offsets such as +01:00 are left out, since they ignore daylight saving. */
    private static ZoneId zoneNamed(String name) {
        Set<String> known = new TreeSet<>(ZoneId.getAvailableZoneIds());
        return known.stream()
                .filter(name.replace(' ', '_')::equalsIgnoreCase)
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(() -> unknownZone(name, known));
    }

    private static InvalidInputException unknownZone(String name, Set<String> known) {
        // An abbreviation that is one letter off is another part of the world.
        List<String> cities = known.stream().filter(zone -> zone.contains("/")).collect(Collectors.toList());
        return new InvalidInputException("unknown time zone " + Text.quote(name) + "; "
                + Names.nearest(Names.fold(name), cities)
                        .map(near -> "did you mean " + near + "?")
                        .orElse("name a region and a city, such as Europe/Lisbon"));
    }
}
