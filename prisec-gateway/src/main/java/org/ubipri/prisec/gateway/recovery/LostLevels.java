package org.ubipri.prisec.gateway.recovery;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/**
 * Repeats the lost changes of level that took access away. It raises no level, because another gateway may know of a
 * later change that this one does not.
 */
final class LostLevels {
    private record LevelId(Subject subject, String environment) {}

    private LostLevels() {}

    /** Returns a line for each level that it has lowered or removed. */
    static List<String> lowerAgain(List<ChangeLog.Entry> lost, Site site) {
        Map<LevelId, Optional<AccessLevel>> lasting = new LinkedHashMap<>();
        for (ChangeLog.Entry change : lost) {
            Matcher detail = ChangeLog.LEVEL_DETAIL.matcher(change.detail());
            if (change.code().startsWith("LEVEL_") && detail.matches()) {
                String id = requireNonNull(detail.group("id"));
                Subject subject = "user".equals(detail.group("kind")) ? Subject.user(id) : Subject.device(id);
                lasting.put(new LevelId(subject, requireNonNull(detail.group("environment"))), lastingLevel(detail));
            }
        }
        List<String> done = new ArrayList<>();
        // Users first, since a device is compared with its owner.
        lasting.keySet().stream()
                .sorted(Comparator.comparing(target -> target.subject().kind()))
                .filter(target -> exists(target, site))
                .forEach(target ->
                        lower(target, requireNonNull(lasting.get(target)), site).ifPresent(done::add));
        return done;
    }

    /** A timed level may or may not have ended by now, so the lower of it and what follows counts. */
    private static Optional<AccessLevel> lastingLevel(Matcher detail) {
        Optional<AccessLevel> level = Optional.ofNullable(detail.group("level")).map(AccessLevel::valueOf);
        if (detail.group("timed") == null || level.equals(Optional.of(AccessLevel.BLOCKED))) {
            return level;
        }
        return Optional.ofNullable(detail.group("below"))
                .map(AccessLevel::valueOf)
                .map(below -> below.isAtLeast(level.orElseThrow()) ? level.orElseThrow() : below);
    }

    private static Optional<String> lower(LevelId target, Optional<AccessLevel> wanted, Site site) {
        AccessLevel inherited = ownerOf(target, site)
                .flatMap(owner -> highestLevel(new LevelId(owner, target.environment()), site))
                .orElse(AccessLevel.BLOCKED);
        if (wanted.orElse(inherited).isAtLeast(highestLevel(target, site).orElse(inherited))) {
            return Optional.empty();
        }
        if (wanted.isPresent()) {
            site.levels().put(target.environment(), target.subject(), wanted.get(), null);
        } else {
            site.levels().delete(target.environment(), target.subject());
        }
        return Optional.of("the level of " + target.subject() + " in " + target.environment()
                + wanted.map(level -> ", down to " + level).orElse(""));
    }

    private static Optional<AccessLevel> highestLevel(LevelId target, Site site) {
        return site.presence(target.environment(), target.subject()).stream()
                .flatMap(presence -> Stream.concat(Stream.of(presence), presence.standing().stream()))
                .map(Presence::level)
                .max(Comparator.naturalOrder());
    }

    private static Optional<Subject> ownerOf(LevelId target, Site site) {
        return target.subject().kind() == Presence.Kind.USER
                ? Optional.empty()
                : site.records()
                        .device(target.subject().id())
                        .map(Device::owner)
                        .map(Subject::user);
    }

    private static boolean exists(LevelId target, Site site) {
        return site.records().environment(target.environment()).isPresent()
                && (target.subject().kind() == Presence.Kind.USER
                        || site.records().device(target.subject().id()).isPresent());
    }
}
