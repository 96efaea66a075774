package org.ubipri.prisec.gateway.environments;

import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.gateway.web.Responses;
import org.ubipri.prisec.gateway.web.request.Call;
import org.ubipri.prisec.gateway.web.request.Page;
import org.ubipri.prisec.gateway.web.security.AllowedScopes;
import org.ubipri.prisec.gateway.web.security.Scope;
import org.ubipri.prisec.keys.spi.access.Outlook;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/** The levels that a group, a user or a device has through seven days, in each environment where it can have one. */
@RestController
final class WeekController {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT);

    @AllowedScopes(Scope.READ)
    @GetMapping("/api/v1/{kind:groups|users|devices}/{id}/week")
    ResponseEntity<byte[]> week(@PathVariable String kind, @PathVariable String id, Call call) {
        Page page = call.page("from");
        Optional<LocalDate> from = page.filters().optionalParsed("from", Environment::parseDate);
        Subject subject = new Subject(Presence.Kind.ofPlural(kind), id);
        return Responses.ok(call.administer(site -> {
            site.levels().requireSubject(subject);
            Outlook outlook = site.outlook();
            Map<String, List<Presence>> entries =
                    outlook.entriesFor(subject).stream().collect(Collectors.groupingBy(Presence::environment));
            return page.within(entries.entrySet(), Map.Entry::getKey, entry -> {
                Environment place = site.requireEnvironment(entry.getKey());
                LocalDate first = from.orElseGet(() -> place.dateAt(outlook.now()));
                return new Resource()
                        .with("environment", place.id())
                        .with("timeZone", place.timeZone().getId())
                        .with(
                                "levels",
                                entry.getValue().stream()
                                        .flatMap(Presence::layers)
                                        .map(LevelFields::of)
                                        .toList())
                        .with(
                                "days",
                                first.datesUntil(first.plusWeeks(1))
                                        .map(date -> day(date, subject, place, outlook))
                                        .toList());
            });
        }));
    }

    private static Resource day(LocalDate date, Subject subject, Environment place, Outlook outlook) {
        Instant start = place.instantOf(date.atStartOfDay());
        Instant end = place.instantOf(date.plusDays(1).atStartOfDay());
        List<Resource> periods = new ArrayList<>();
        for (Outlook.Period period : outlook.periods(subject, place, start, end)) {
            Presence source = period.source();
            if (source != null) {
                periods.add(new Resource()
                        .with("from", TIME.format(period.start().atZone(place.timeZone())))
                        .with(
                                "to",
                                period.end().equals(end)
                                        ? "24:00"
                                        : TIME.format(period.end().atZone(place.timeZone())))
                        .with("level", source.level())
                        .with("kind", source.subject().kind())
                        .with("id", source.subject().id()));
            }
        }
        return new Resource().with("date", date).with("day", place.dayOf(date)).with("periods", periods);
    }
}
