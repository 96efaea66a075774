package org.ubipri.prisec.gateway.recovery;

import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;

/** Compares two levels that one subject could have in one environment, at all hours. Empty stands for no level. */
final class LevelOrder {
    /** A group with no level gives nothing, but unlike a BLOCKED one it takes nothing from its users' other groups. */
    private static final int NO_GROUP_LEVEL = 1;

    /** The ranks that can count when the subject's own level does not. */
    private final IntSummaryStatistics otherwise;

    /** {@code hidden} are the levels that the subject falls back on. */
    LevelOrder(Subject subject, List<Presence> hidden) {
        otherwise = hidden.stream().mapToInt(LevelOrder::rankOf).summaryStatistics();
        if (hidden.stream().allMatch(level -> level.hasHours() || level.isTimed())) {
            otherwise.accept(subject.kind() == Presence.Kind.GROUP ? NO_GROUP_LEVEL : rankOf(AccessLevel.BLOCKED));
        }
    }

    /** It errs towards false. */
    boolean isNeverHigher(Optional<Presence> one, Optional<Presence> other) {
        if (one.isEmpty() || other.isEmpty()) {
            return one.stream().flatMap(Presence::layers).allMatch(level -> rankOf(level) <= otherwise.getMin())
                    && other.stream().flatMap(Presence::layers).allMatch(level -> rankOf(level) >= otherwise.getMax());
        }
        return ranksOf(one).getMax() <= ranksOf(other).getMin() || fitsWithin(one.get(), other.get());
    }

    /** A level for all hours that is never higher than either. */
    Optional<AccessLevel> lowestOf(Optional<Presence> one, Optional<Presence> other) {
        int lowest = Math.min(ranksOf(one).getMin(), ranksOf(other).getMin());
        return Stream.of(AccessLevel.values())
                .filter(level -> rankOf(level) == lowest)
                .findFirst();
    }

    /** Fewer hours give less if the level raises the subject, and more hours do if it restricts. */
    private boolean fitsWithin(Presence one, Presence other) {
        if (one.isTimed() || other.isTimed() || rankOf(one) > rankOf(other)) {
            return false;
        }
        return (other.hours().covers(one.hours()) || rankOf(one) <= otherwise.getMin())
                && (one.hours().covers(other.hours()) || rankOf(other) >= otherwise.getMax());
    }

    private IntSummaryStatistics ranksOf(Optional<Presence> level) {
        IntSummaryStatistics ranks = level.stream()
                .flatMap(Presence::layers)
                .mapToInt(LevelOrder::rankOf)
                .summaryStatistics();
        if (level.flatMap(Presence::standing).map(Presence::hasHours).orElse(true)) {
            ranks.combine(otherwise);
        }
        return ranks;
    }

    private static int rankOf(Presence presence) {
        return rankOf(presence.level());
    }

    private static int rankOf(AccessLevel level) {
        return 2 * level.ordinal();
    }
}
