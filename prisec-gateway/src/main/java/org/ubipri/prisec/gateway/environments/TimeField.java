package org.ubipri.prisec.gateway.environments;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Text;

/** The field {@code at}, which asks about another time. One without an offset is local to the environment in question. */
public record TimeField(LocalDateTime local, @Nullable ZoneOffset offset) {
    public static Optional<TimeField> in(Fields fields) {
        return fields.optionalParsed("at", TimeField::parse);
    }

    public Instant in(Environment place) {
        return offset == null ? place.instantOf(local) : local.toInstant(offset);
    }

    private static TimeField parse(String text) {
        try {
            TemporalAccessor time =
                    DateTimeFormatter.ISO_DATE_TIME.parse(text.replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T"));
            if (Character.isDigit(text.charAt(0))) {
                return new TimeField(LocalDateTime.from(time), time.query(TemporalQueries.offset()));
            }
        } catch (DateTimeParseException e) {
            // Answered below.
        }
        throw new InvalidInputException(Text.quote(text) + " is not a date with a time; write one such as"
                + " 2027-01-03T03:00, with Z or an offset if it is not the environment's own time. In a URL, + is %2B");
    }
}
