package org.ubipri.prisec.keys.spi.site;

import java.time.DayOfWeek;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.spi.text.Names;

/** The days that a {@link Window} can name. A holiday is none of the weekdays. */
public enum Day {
    MON,
    TUE,
    WED,
    THU,
    FRI,
    SAT,
    SUN,
    HOLIDAY;

    static Day of(DayOfWeek weekday) {
        return values()[weekday.getValue() - 1];
    }

    static Day parse(String name) {
        Map<String, Day> fullNames = Stream.of(DayOfWeek.values()).collect(Collectors.toMap(DayOfWeek::name, Day::of));
        return Names.find("day", name, List.of(values()), fullNames);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
