package org.ubipri.prisec.gateway.recovery;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Hours;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/**
 * Repeats the lost changes of level that took access away. It raises no level at any hour, because another gateway may
 * know of a later change that this one does not.
 */
final class LostLevels {
    private record LevelId(Subject subject, String environment) {}

    private LostLevels() {}

    /** Returns a line for each level that it has lowered or removed. */
    static List<String> lowerAgain(List<ChangeLog.Entry> lost, Site site) {
        Map<LevelId, Optional<Presence>> lasting = new LinkedHashMap<>();
        for (ChangeLog.Entry change : lost) {
            Matcher detail = ChangeLog.LEVEL_DETAIL.matcher(change.detail());
            if (change.code().startsWith("LEVEL_") && detail.matches()) {
                Presence.Kind kind = Presence.Kind.valueOf(
                        requireNonNull(detail.group("kind")).toUpperCase(Locale.ROOT));
                LevelId target = new LevelId(
                        new Subject(kind, requireNonNull(detail.group("id"))),
                        requireNonNull(detail.group("environment")));
                lasting.put(target, lastingLevel(target, detail));
            }
        }
        List<String> done = new ArrayList<>();
        // Groups first and devices last, since each is compared with the levels that it hides.
        lasting.keySet().stream()
                .sorted(Comparator.comparing(target -> target.subject().kind()))
                .filter(target -> exists(target, site))
                .forEach(target ->
                        lower(target, requireNonNull(lasting.get(target)), site).ifPresent(done::add));
        return done;
    }

    /** A timed level may or may not have ended by now, so the lower of it and what follows counts. */
    private static Optional<Presence> lastingLevel(LevelId target, Matcher detail) {
        Optional<Presence> level = levelIn(target, detail.group("level"), detail.group("hours"));
        if (detail.group("timed") == null) {
            return level;
        }
        Presence timed = level.orElseThrow();
        Optional<Presence> below = levelIn(target, detail.group("below"), detail.group("hoursBelow"));
        if (timed.level() == AccessLevel.BLOCKED && below.isEmpty()) {
            return level;
        }
        return below.map(standing -> standing.level().isAtLeast(timed.level())
                ? Presence.standing(
                        target.environment(),
                        target.subject(),
                        timed.level(),
                        timed.level() == AccessLevel.BLOCKED ? Hours.ALWAYS : standing.hours())
                : standing);
    }

    private static Optional<Presence> levelIn(LevelId target, @Nullable String level, @Nullable String hours) {
        return Optional.ofNullable(level)
                .map(name -> Presence.standing(
                        target.environment(),
                        target.subject(),
                        AccessLevel.valueOf(name),
                        hours == null ? Hours.ALWAYS : Hours.parse(hours)));
    }

    private static Optional<String> lower(LevelId target, Optional<Presence> wanted, Site site) {
        Optional<Presence> now = site.presence(target.environment(), target.subject());
        LevelOrder order =
                new LevelOrder(target.subject(), site.levels().hiddenBy(target.environment(), target.subject()));
        if (order.isNeverHigher(now, wanted)) {
            return Optional.empty();
        }
        Optional<Presence> next = order.isNeverHigher(wanted, now)
                ? wanted
                : order.lowestOf(wanted, now)
                        .map(level -> Presence.standing(target.environment(), target.subject(), level, Hours.ALWAYS));
        if (next.isPresent()) {
            site.levels().put(next.get(), null);
        } else {
            site.levels().delete(target.environment(), target.subject());
        }
        return Optional.of("the level of " + target.subject() + " in " + target.environment()
                + next.map(level -> ", down to " + level.levelInWords()).orElse(""));
    }

    private static boolean exists(LevelId target, Site site) {
        String id = target.subject().id();
        return site.environment(target.environment()).isPresent()
                && switch (target.subject().kind()) {
                    case GROUP -> site.records().groups().exists(id);
                    case USER -> true;
                    case DEVICE -> site.device(id).isPresent();
                };
    }
}
