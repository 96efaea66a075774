package org.ubipri.prisec.keys.spi.access;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.LevelLookup.Moment;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/** What will count at another time, if nothing is changed until then. Timed levels end, and hours begin and end. */
public final class Outlook {
    /** A stretch of time in which one level counts, or none. */
    public record Period(
            Instant start, Instant end, @Nullable Presence source) {}

    private final SiteView site;
    private final Moment now;

    public Outlook(SiteView site, Instant wall, long steady) {
        this.site = site;
        this.now = new Moment(wall, steady);
    }

    public Instant now() {
        return now.wall();
    }

    public Rights rightsAt(Instant time) {
        return new Rights(siteAt(time));
    }

    public AccessReport explainAt(Instant time, String device, String topic) {
        SiteView then = siteAt(time);
        return AccessReport.of(then, then.accessOf(then.requireDevice(device)), topic);
    }

    /** The subject's own levels and those that it can fall back on, within their hours or not. */
    public List<Presence> entriesFor(Subject subject) {
        return site.levels().entriesFor(subject);
    }

    /** They follow one another from {@code start} to {@code end} without a gap. */
    public List<Period> periods(Subject subject, Environment place, Instant start, Instant end) {
        List<Presence> layers = entriesFor(subject).stream()
                .filter(entry -> entry.environment().equals(place.id()))
                .flatMap(Presence::layers)
                .collect(Collectors.toList());
        List<Period> periods = new ArrayList<>();
        Instant from = start;
        while (from.isBefore(end)) {
            Instant to = nextChange(layers, place, from, end);
            Presence source = siteAt(from).levels().counting(subject).get(place.id());
            int last = periods.size() - 1;
            if (last >= 0 && Objects.equals(periods.get(last).source(), source)) {
                from = periods.remove(last).start();
            }
            periods.add(new Period(from, to, source));
            from = to;
        }
        return periods;
    }

    private Instant nextChange(List<Presence> layers, Environment place, Instant after, Instant limit) {
        Stream<Instant> ends = layers.stream()
                .filter(Presence::isTimed)
                .map(timed -> now.wall().plusMillis(timed.endsAt() - now.steady()));
        return Stream.concat(layers.stream().map(layer -> layer.hours().nextChange(after, place)), ends)
                .filter(change -> change.isAfter(after))
                .reduce(limit, BinaryOperator.minBy(Comparator.<Instant>naturalOrder()));
    }

    private SiteView siteAt(Instant time) {
        return site.at(new Moment(
                time, now.steady() + Duration.between(now.wall(), time).toMillis()));
    }
}
