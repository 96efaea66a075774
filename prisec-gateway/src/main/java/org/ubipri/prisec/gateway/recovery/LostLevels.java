package org.ubipri.prisec.gateway.recovery;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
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
    private record LevelId(Subject subject, String environment) {
        Presence at(AccessLevel level, Hours hours) {
            return Presence.standing(environment, subject, level, hours);
        }
    }

    private LostLevels() {}

    /** Returns a line for each level that it has lowered or removed. */
    static List<String> lowerAgain(List<ChangeLog.Entry> lost, LostMemberships memberships, Site site) {
        Map<LevelId, List<Optional<Presence>>> limits = new LinkedHashMap<>();
        for (ChangeLog.Entry change : lost) {
            Matcher detail = ChangeLog.LEVEL_DETAIL.matcher(change.detail());
            if (change.code().startsWith("LEVEL_") && detail.matches()) {
                Presence.Kind kind = Presence.Kind.valueOf(
                        requireNonNull(detail.group("kind")).toUpperCase(Locale.ROOT));
                LevelId target = new LevelId(
                        new Subject(kind, requireNonNull(detail.group("id"))),
                        requireNonNull(detail.group("environment")));
                limits.put(target, limitsIn(detail, target));
            }
        }
        List<String> done = new ArrayList<>();
        // Groups first and devices last, since each is compared with the levels that it hides.
        limits.keySet().stream()
                .sorted(Comparator.comparing(target -> target.subject().kind()))
                .filter(target -> exists(target, site))
                .forEach(target -> lower(target, requireNonNull(limits.get(target)), memberships, site)
                        .ifPresent(done::add));
        return done;
    }

    /** What the subject must stay under. A timed level may or may not have ended, so both it and what follows count. */
    private static List<Optional<Presence>> limitsIn(Matcher detail, LevelId target) {
        Optional<Presence> level = levelIn(target, detail.group("level"), detail.group("hours"));
        if (detail.group("timed") == null) {
            return List.of(level);
        }
        Optional<Presence> below = levelIn(target, detail.group("below"), detail.group("hoursBelow"));
        if (below.isEmpty()) {
            return List.of(below, level);
        }
        AccessLevel timed = level.orElseThrow().level();
        AccessLevel lower = Collections.min(List.of(timed, below.get().level()));
        return List.of(Optional.of(target.at(lower, below.get().hours())), Optional.of(target.at(timed, Hours.ALWAYS)));
    }

    private static Optional<Presence> levelIn(LevelId target, @Nullable String level, @Nullable String hours) {
        return Optional.ofNullable(level)
                .map(name -> target.at(AccessLevel.valueOf(name), hours == null ? Hours.ALWAYS : Hours.parse(hours)));
    }

    private static Optional<String> lower(
            LevelId target, List<Optional<Presence>> limits, LostMemberships memberships, Site site) {
        Optional<Presence> now = site.presence(target.environment(), target.subject());
        List<Presence> hidden = new ArrayList<>(site.levels().hiddenBy(target.environment(), target.subject()));
        hidden.addAll(memberships.missingBlocks(target.environment(), target.subject()));
        LevelOrder order = new LevelOrder(target.subject(), hidden);
        Optional<Presence> next = now;
        for (Optional<Presence> limit : limits) {
            if (!order.isNeverHigher(next, limit)) {
                next = order.isNeverHigher(limit, next)
                        ? limit
                        : order.lowestOf(limit, next).map(level -> target.at(level, Hours.ALWAYS));
            }
        }
        if (next.equals(now)) {
            return Optional.empty();
        }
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
