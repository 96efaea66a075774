package org.ubipri.prisec.keys.internal.access;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.store.SiteRecords;

/** Finds the level that counts for a device or a user, now or at another time. */
public final class LevelLookup {
    /** Among one user's groups. The id only makes the choice the same every time. */
    private static final Comparator<Presence> GROUP_PRECEDENCE = Comparator.comparing(
                    (Presence presence) -> presence.level() == AccessLevel.BLOCKED)
            .thenComparing(Presence::level)
            .thenComparing(presence -> presence.subject().id(), Comparator.reverseOrder());

    private static final Comparator<Presence> PRECEDENCE = Comparator.comparing(
                    (Presence presence) -> presence.subject().kind())
            .thenComparing(GROUP_PRECEDENCE);

    private final SiteRecords records;
    private final @Nullable Moment moment;

    /** One time on both clocks: {@code wall} decides hours, and {@code steady} ends timed levels. */
    public record Moment(Instant wall, long steady) {}

    /** With no {@code moment}, it finds what counts in this transaction. */
    LevelLookup(SiteRecords records, @Nullable Moment moment) {
        this.records = records;
        this.moment = moment;
    }

    /** By environment. */
    public Map<String, Presence> counting(Subject subject) {
        Map<String, Presence> counting = new HashMap<>();
        for (Presence entry : entriesFor(subject)) {
            countingLayer(entry)
                    .ifPresent(layer -> counting.merge(entry.environment(), layer, BinaryOperator.maxBy(PRECEDENCE)));
        }
        return counting;
    }

    /** The subject's own levels and those that it can fall back on, within their hours or not. */
    public List<Presence> entriesFor(Subject subject) {
        List<Presence> entries = new ArrayList<>(records.presencesOf(subject));
        if (subject.kind() == Presence.Kind.DEVICE) {
            records.device(subject.id())
                    .map(Device::owner)
                    .ifPresent(owner -> entries.addAll(entriesFor(Subject.user(owner))));
        } else if (subject.kind() == Presence.Kind.USER) {
            records.groups().groupsOf(subject.id()).forEach(group -> entries.addAll(entriesFor(Subject.group(group))));
        }
        return entries;
    }

    /** Of one subject's entries in one environment, the layers that nothing hides at all hours and for good. */
    public static List<Presence> possibleAmong(List<Presence> entries) {
        Optional<Presence> constant = entries.stream()
                .filter(entry -> !entry.hasHours() && !entry.isTimed())
                .max(PRECEDENCE);
        return entries.stream()
                .flatMap(Presence::layers)
                .filter(layer -> constant.isEmpty() || PRECEDENCE.compare(layer, constant.get()) >= 0)
                .collect(Collectors.toList());
    }

    /** A level that would let the subject reach {@code needed} there if it were within its hours. */
    public Optional<Presence> outsideItsHours(Subject subject, String environment, AccessLevel needed) {
        Presence counting = counting(subject).get(environment);
        return entriesFor(subject).stream()
                .filter(entry -> entry.environment().equals(environment))
                .flatMap(Presence::layers)
                .filter(layer -> layer.level().isAtLeast(needed) && !hasEnded(layer) && !isWithinHours(layer))
                .filter(layer -> counting == null
                        || PRECEDENCE.compare(layer, counting) > 0
                        || (layer.isTimed() && layer.subject().equals(counting.subject())))
                .max(PRECEDENCE);
    }

    private Optional<Presence> countingLayer(Presence entry) {
        return !hasEnded(entry) && isWithinHours(entry)
                ? Optional.of(entry)
                : Optional.ofNullable(entry.below()).filter(this::isWithinHours);
    }

    private boolean hasEnded(Presence layer) {
        return moment != null && layer.endsAt() <= moment.steady();
    }

    private boolean isWithinHours(Presence layer) {
        return !layer.hasHours()
                || layer.hours()
                        .includes(
                                moment == null
                                        ? Instant.ofEpochMilli(records.hours().time())
                                        : moment.wall(),
                                records.environment(layer.environment()).orElseThrow());
    }
}
