package org.ubipri.prisec.gateway.storage;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/**
 * Makes again the lost changes of level that took access away. It raises no level, because another gateway may know of a
 * later change that this one does not.
 */
final class LostLevels {
    /** The details of LEVEL_SET and LEVEL_REMOVED in the trail. */
    private static final Pattern DETAIL =
            Pattern.compile("(?<kind>user|device) (?<id>\\S+) (has no level|is (?<level>[A-Z]+))"
                    + " in (?<environment>\\S+)(?<timed> for \\d+ s)?(, then (?<below>[A-Z]+))?");

    private record Seat(Subject subject, String environment) {}

    private LostLevels() {}

    static boolean isTimed(ChangeLog.Entry change) {
        Matcher said = DETAIL.matcher(change.detail());
        return change.code().equals("LEVEL_SET") && said.matches() && said.group("timed") != null;
    }

    /** Returns a line for each level that it has lowered or removed. */
    static List<String> lowerAgain(List<ChangeLog.Entry> lost, Site site) {
        Map<Seat, Optional<AccessLevel>> lasting = new LinkedHashMap<>();
        for (ChangeLog.Entry change : lost) {
            Matcher said = DETAIL.matcher(change.detail());
            if (change.code().startsWith("LEVEL_") && said.matches()) {
                String id = requireNonNull(said.group("id"));
                Subject subject = "user".equals(said.group("kind")) ? Subject.user(id) : Subject.device(id);
                lasting.put(new Seat(subject, requireNonNull(said.group("environment"))), lastingLevel(said));
            }
        }
        List<String> done = new ArrayList<>();
        // Users first, since a device is compared with its owner.
        lasting.keySet().stream()
                .sorted(Comparator.comparing(seat -> seat.subject().kind()))
                .filter(seat -> exists(seat, site))
                .forEach(seat ->
                        lower(seat, requireNonNull(lasting.get(seat)), site).ifPresent(done::add));
        return done;
    }

    /** A timed level may or may not have ended by now, so the lower of it and what follows counts. */
    private static Optional<AccessLevel> lastingLevel(Matcher said) {
        Optional<AccessLevel> level = Optional.ofNullable(said.group("level")).map(AccessLevel::valueOf);
        if (said.group("timed") == null || level.equals(Optional.of(AccessLevel.BLOCKED))) {
            return level;
        }
        return Optional.ofNullable(said.group("below"))
                .map(AccessLevel::valueOf)
                .map(below -> below.isAtLeast(level.orElseThrow()) ? level.orElseThrow() : below);
    }

    private static Optional<String> lower(Seat seat, Optional<AccessLevel> wanted, Site site) {
        AccessLevel inherited = ownerOf(seat, site)
                .flatMap(owner -> highestLevel(new Seat(owner, seat.environment()), site))
                .orElse(AccessLevel.BLOCKED);
        if (wanted.orElse(inherited).isAtLeast(highestLevel(seat, site).orElse(inherited))) {
            return Optional.empty();
        }
        if (wanted.isPresent()) {
            site.putLevel(seat.environment(), seat.subject(), wanted.get(), null);
        } else {
            site.deleteLevel(seat.environment(), seat.subject());
        }
        return Optional.of("the level of " + seat.subject() + " in " + seat.environment()
                + wanted.map(level -> ", down to " + level).orElse(""));
    }

    private static Optional<AccessLevel> highestLevel(Seat seat, Site site) {
        return site.presence(seat.environment(), seat.subject()).stream()
                .flatMap(presence -> Stream.concat(Stream.of(presence), presence.standing().stream()))
                .map(Presence::level)
                .max(Comparator.naturalOrder());
    }

    private static Optional<Subject> ownerOf(Seat seat, Site site) {
        return seat.subject().kind() == Presence.Kind.USER
                ? Optional.empty()
                : site.records().device(seat.subject().id()).map(Device::owner).map(Subject::user);
    }

    private static boolean exists(Seat seat, Site site) {
        return site.records().environment(seat.environment()).isPresent()
                && (seat.subject().kind() == Presence.Kind.USER
                        || site.records().device(seat.subject().id()).isPresent());
    }
}
