package org.ubipri.prisec.keys.spi.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.access.EnvironmentType;
import org.ubipri.prisec.spi.text.Fields;

class HoursTest {
    private static final Environment LISBON = Environment.read(
            "office", json("{'type': 'private', 'timeZone': 'europe/lisbon', 'holidays': ['2027-01-06']}"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mon fri 08:00-18:00 | 2027-01-04T07:59:59Z | false | 2027-01-04T08:00:00Z
            mon fri 08:00-18:00 | 2027-01-04T08:00:00Z | true  | 2027-01-04T18:00:00Z
            mon fri 08:00-18:00 | 2027-01-04T18:00:00Z | false | 2027-01-08T08:00:00Z
            mon fri 08:00-18:00 | 2027-07-05T07:00:00Z | true  | 2027-07-05T17:00:00Z
            fri 22:00-06:00     | 2027-01-09T05:59:00Z | true  | 2027-01-09T06:00:00Z
            fri 22:00-06:00     | 2027-01-08T05:00:00Z | false | 2027-01-08T22:00:00Z
            08:00-12:00 and 12:00-13:00 | 2027-01-04T09:00:00Z | true | 2027-01-04T13:00:00Z
            00:00-24:00         | 2027-01-04T09:00:00Z | true  | 2027-01-12T09:00:00Z
            wed 08:00-18:00     | 2027-01-06T09:00:00Z | false | 2027-01-13T08:00:00Z
            holiday 10:00-12:00 | 2027-01-06T11:00:00Z | true  | 2027-01-06T12:00:00Z
            08:00-18:00         | 2027-01-06T09:00:00Z | true  | 2027-01-06T18:00:00Z
            tue 22:00-06:00     | 2027-01-06T03:00:00Z | true  | 2027-01-06T06:00:00Z
            wed 22:00-06:00     | 2027-01-07T03:00:00Z | false | 2027-01-13T22:00:00Z
            sat 22:00-01:30     | 2027-03-28T00:59:00Z | true  | 2027-03-28T01:00:00Z
            sun 01:30-06:00     | 2027-03-28T00:59:00Z | false | 2027-03-28T01:00:00Z
            sat 22:00-01:30     | 2027-10-31T00:29:00Z | true  | 2027-10-31T00:30:00Z
            sat 22:00-01:30     | 2027-10-31T01:15:00Z | false | 2027-11-06T22:00:00Z
            """)
    void countsWithinItsWindows(String text, Instant time, boolean included, Instant next) {
        Hours hours = Hours.parse(text);

        assertThat(hours.includes(time, LISBON)).isEqualTo(included);
        assertThat(hours.nextChange(time, LISBON)).isEqualTo(next);
        assertThat(hours).hasToString(text);
    }

    /** The model keeps the latest time that the clocks have shown, and looks at nothing else. */
    @ParameterizedTest
    @CsvSource({
        "Europe/Lisbon, 2027-03-25", "Europe/Lisbon, 2027-10-28", "America/Santiago, 2027-04-01",
        "America/Santiago, 2027-09-02", "Australia/Lord_Howe, 2027-04-01", "Asia/Kathmandu, 2027-01-01"
    })
    void agreesWithAClockOnTheWall(ZoneId zone, LocalDate first) {
        Random random = new Random(zone.hashCode() + first.toEpochDay());
        Environment place = new Environment("place", EnvironmentType.PRIVATE, zone, Set.of(first.plusDays(2)));
        for (int round = 0; round < 20; round++) {
            Hours hours = new Hours(List.of(randomWindow(random), randomWindow(random)));
            Instant time = first.atStartOfDay(zone).toInstant();
            LocalDateTime latest = LocalDateTime.MIN;
            Instant promised = time;
            boolean was = !hours.includes(time, place);
            for (int step = 0; step < 6 * 96; step++, time = time.plusSeconds(900)) {
                LocalDateTime shown = Collections.max(List.of(latest, LocalDateTime.ofInstant(time, zone)));
                boolean is = hours.windows().stream().anyMatch(window -> shows(window, shown, place));
                assertThat(hours.includes(time, place))
                        .as("%s at %s", hours, time)
                        .isEqualTo(is);
                assertThat(is != was).as("%s changes at %s", hours, time).isEqualTo(time.equals(promised));
                promised = is == was ? promised : hours.nextChange(time, place);
                was = is;
                latest = shown;
            }
        }
    }

    @Test
    void readsDaysAndTimesAsPeopleTypeThem() {
        assertThat(
                        read(
                                "[{'Days': ['Friday', ' MON', 'mon'], 'from': '8:00', 'to': '18:00:00'}, {'from': '22:00', 'to': '00:00'}]"))
                .hasToString("mon fri 08:00-18:00 and 22:00-24:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            []                                               | during: expected 1 to 24 windows
            [{'days': [], 'from': '8:00', 'to': '9:00'}]     | during[0].days: the list is empty
            [{'days': ['mun'], 'from': '8:00', 'to': '9:00'}]| during[0].days[0]: unknown day 'mun'
            [{'day': ['mon'], 'from': '8:00', 'to': '9:00'}] | did you mean days?
            [{'from': '8:00', 'to': '8:00'}]                 | a whole day is 00:00 to 24:00
            [{'from': '24:00', 'to': '8:00'}]                | cannot begin at 24:00
            [{'from': '8:00', 'to': '24:01'}]                | during[0].to: '24:01' is not a time of day
            [{'from': 8, 'to': '6 pm'}]                      | during[0].from: '8' is not a time of day
            [{'from': '8:00'}]                               | during[0].to: this field is required
            """)
    void refusesWhatIsUnclear(String during, String message) {
        assertThatThrownBy(() -> read(during)).hasMessageContaining(message);
    }

    private static boolean shows(Window window, LocalDateTime shown, Environment place) {
        int minute = shown.getHour() * 60 + shown.getMinute();
        boolean today = window.opensOn(place.dayOf(shown.toLocalDate())) && minute >= window.from();
        return window.from() < window.to()
                ? today && minute < window.to()
                : today || (window.opensOn(place.dayOf(shown.toLocalDate().minusDays(1))) && minute < window.to());
    }

    /** Its ends are near the hours at which clocks change. */
    private static Window randomWindow(Random random) {
        Set<Day> days = EnumSet.allOf(Day.class);
        days.removeIf(day -> random.nextInt(3) == 0);
        int from = Math.floorMod(random.nextInt(-8, 16), 96) * 15;
        int to = (from + 15 * random.nextInt(1, random.nextBoolean() ? 8 : 96) - 1) % 1440 + 1;
        return new Window(random.nextInt(4) == 0 ? Set.of() : days, from, to);
    }

    private static Hours read(String during) {
        return Hours.read(json("{'during': " + during + "}"));
    }

    private static Fields json(String singleQuoted) {
        return Fields.parse(singleQuoted.replace('\'', '"'));
    }
}
