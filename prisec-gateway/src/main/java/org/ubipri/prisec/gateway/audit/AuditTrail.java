package org.ubipri.prisec.gateway.audit;

import java.math.BigInteger;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.database.Database;
import org.ubipri.prisec.gateway.storage.sql.Row;
import org.ubipri.prisec.gateway.storage.sql.Select;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Names;
import org.ubipri.prisec.spi.topics.Ids;

/** Searches the stored audit trail. */
@Component
public final class AuditTrail {
    private static final String EVENTS = "SELECT * FROM events";
    private static final Pattern ACTOR_ID = Pattern.compile("(?:(token|person) )?([0-9a-f]{16})");
    private static final Pattern ACTOR_NAME = Pattern.compile("(token|person) (?![0-9a-f]{16} )(.+)");

    private final Database database;

    AuditTrail(Database database) {
        this.database = database;
    }

    /** On one channel, or anywhere. A failed login is left out, since anybody can give the device's name. */
    public Optional<Resource> lastRefusal(String device, Optional<String> channel) {
        Select select = new Select(EVENTS)
                .and("device = ?", device)
                .where("channel = ?", channel)
                .and("type = ?", Event.Type.REFUSAL)
                .and("code <> ?", Event.LOGIN_FAILED);
        return database.browse(sql -> select.first(1, "device DESC, id DESC", sql, AuditTrail::describe)).stream()
                .findFirst();
    }

    List<Resource> newestFirst(Fields filters, Optional<Long> before, int most) {
        Select select = new Select(EVENTS)
                .where("id < ?", before)
                .where("device = ?", filters.optionalParsed("device", Ids::check))
                .where("channel = ?", filters.optionalParsed("channel", Ids::check))
                .where(
                        "type = ?",
                        filters.optionalParsed(
                                "type", name -> Names.find("event type", name, List.of(Event.Type.values()), Map.of())))
                .where("code = ?", filters.optionalParsed("code", code -> code.toUpperCase(Locale.ROOT)))
                .where(
                        "actor LIKE ? ESCAPE '!'",
                        filters.optional("actor", filters::text).map(AuditTrail::actorPattern))
                .where("key_id = ?", filters.optionalNumber("keyId", 0, Long.MAX_VALUE))
                .where("happened_at >= ?", filters.optionalParsed("since", AuditTrail::parseTime))
                .where("happened_at < ?", filters.optionalParsed("until", AuditTrail::parseTime));
        // Naming the fixed column too lets H2 read its index backwards and stop at the end of the page.
        String fixed = filters.has("device") ? "device DESC, " : filters.has("channel") ? "channel DESC, " : "";
        return database.browse(sql -> select.first(most, fixed + "id DESC", sql, AuditTrail::describe));
    }

    /** A token acts as "token ID NAME" and a person as "person ID NAME". Each is found by either part too. */
    private static String actorPattern(String actor) {
        String literal = actor.replaceAll("[!%_]", "!$0");
        Matcher id = ACTOR_ID.matcher(literal);
        if (id.matches()) {
            return Objects.requireNonNullElse(id.group(1), "token") + " " + id.group(2) + " %";
        }
        Matcher name = ACTOR_NAME.matcher(literal);
        return name.matches() ? name.group(1) + " " + "_".repeat(16) + " " + name.group(2) : literal;
    }

    private static long parseTime(String text) {
        try {
            // The plus of an offset arrives as a space unless it was encoded.
            String time = text.contains("T") ? text.replace(' ', '+') : text + "T00:00Z";
            return OffsetDateTime.parse(time).toInstant().toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new InvalidInputException(
                    "expected a time such as 2026-01-31T08:00:00Z, or a day such as 2026-01-31");
        }
    }

    private static Resource describe(Row row) {
        return new Resource()
                .with("id", row.number("id"))
                .with("time", row.time("happened_at"))
                .with("type", row.text("type"))
                .with("code", row.text("code"))
                .with("actor", row.text("actor"))
                .with("device", row.orNull("device", row::text))
                .with("channel", row.orNull("channel", row::text))
                .with("keyId", row.orNull("key_id", column -> unsigned(row.number(column))))
                .with("suite", row.orNull("suite", row::suite))
                .with("detail", row.text("detail"));
    }

    /** A device can ask for any 64 bits. */
    private static Number unsigned(long keyId) {
        return new BigInteger(Long.toUnsignedString(keyId));
    }
}
