package org.ubipri.prisec.gateway.site;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.devices.DeviceDeletion;
import org.ubipri.prisec.gateway.storage.records.SiteEntries;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Kind;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;
import org.ubipri.prisec.gateway.storage.sql.Sql;
import org.ubipri.prisec.gateway.web.Problem;
import org.ubipri.prisec.gateway.web.Resource;
import org.ubipri.prisec.keys.spi.DeviceRemoval;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.selection.Policy;

/** The entries that a file had when it was last applied and has no longer, and what becomes of them. */
final class MissingEntries {
    private static final int NAMED_IN_DETAIL = 10;

    /** What the operator has decided. */
    enum Choice {
        NONE,
        PRUNE,
        KEEP
    }

    /**
     * One missing entry.
     *
     * @param otherFiles those that have it too, and so keep it from being removed
     * @param needsChoice false if another file has applied it since, and so has taken it over
     */
    private record Missing(Ref ref, List<String> otherFiles, boolean needsChoice, String detail) {}

    private final Site site;
    private final Set<Ref> present;
    private final Optional<SiteFileId> fileId;
    private final Choice choice;
    private final ProgressListener progress;

    private final List<Missing> all = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /** Nothing is missing from a file without an id, since nothing is remembered of it. */
    MissingEntries(Site site, SiteFile file, Optional<SiteFileId> fileId, Choice choice) {
        this.site = site;
        this.present = fileId.isPresent() ? file.refs() : Set.of();
        this.fileId = fileId;
        this.choice = choice;
        this.progress = site.progress();

        fileId.ifPresent(this::findMissing);
    }

    private void findMissing(SiteFileId known) {
        SiteEntries entries = entries();
        Function<String, DeviceDeletion> deletions = DeviceDeletion.previews(site);
        Map<Ref, Boolean> latest = known.entriesIn(entries);
        progress.forEach("looking for missing entries", latest.keySet(), ref -> {
            if (!present.contains(ref) && !isDefaultPolicy(ref)) {
                List<String> others = known.otherFilesWith(ref, entries);
                String detail = others.isEmpty()
                        ? effectOfRemoving(ref, deletions)
                        : "it stays, since it is also in " + String.join(" and ", others);
                all.add(new Missing(ref, others, latest.getOrDefault(ref, false) || others.isEmpty(), detail));
            }
        });
        all.sort(comparing((Missing missing) -> missing.ref().kind()).thenComparing(missing -> idOf(missing.ref())));
    }

    /** Those that keep the file from being applied. */
    List<Resource> undecided() {
        return all.stream()
                .filter(missing -> choice == Choice.NONE && missing.needsChoice())
                .map(missing -> describe(new Resource(), missing.ref(), missing.detail()))
                .toList();
    }

    Problem refusal() {
        List<Resource> undecided = undecided();
        String named = undecided.stream()
                .limit(NAMED_IN_DETAIL)
                .map(entry -> entry.get("kind") + " " + entry.get("id"))
                .collect(joining(", "));
        String more =
                undecided.size() > NAMED_IN_DETAIL ? " and " + (undecided.size() - NAMED_IN_DETAIL) + " more" : "";
        return new Problem(
                        Problem.Code.MISSING_ENTRIES,
                        fileId.orElseThrow().name() + " no longer has " + named + more + "; nothing was changed."
                                + " Add prune=true to remove them, or keep=true to leave them and release them from the file")
                .with("missing", undecided);
    }

    /** Prunes what may be in the way of the file's entries. */
    void beforeSaving() {
        site.deleteChannels(pruned(Kind.CHANNEL).map(Ref::id).toList());
    }

    /** Keys follow these removals and the file's entries as one change. */
    void whileSaving() {
        pruned(Kind.POLICY).forEach(ref -> site.putPolicy(Policy.defaults()));
        pruned(Kind.GROUP).forEach(ref -> deleteGroup(ref.id()));
        // In this order, since a timed level is judged against those that it hides.
        List<Ref> levels = Stream.of(Kind.GROUP_LEVEL, Kind.USER_LEVEL, Kind.DEVICE_LEVEL)
                .flatMap(this::pruned)
                .toList();
        progress.forEach(
                "removing levels",
                levels,
                ref -> site.presence(ref.environment(), ref.subject()).ifPresent(site.levels()::deleteStanding));
    }

    /** Prunes what the file's entries may have used until now. */
    void afterSaving() {
        List<String> devices = pruned(Kind.DEVICE).map(Ref::id).toList();
        devices.forEach(this::checkRemovalOfDevice);
        DeviceDeletion.delete(site, devices);
        pruned(Kind.ENVIRONMENT).forEach(ref -> deleteEnvironment(ref.id()));
        fileId.ifPresent(known -> known.remember(present, entries(), progress));
    }

    List<Resource> changes() {
        return all.stream()
                .filter(missing -> choice != Choice.NONE || !missing.needsChoice())
                .map(missing -> describe(
                        new Resource().with("change", isPruned(missing) ? "REMOVED" : "RELEASED"),
                        missing.ref(),
                        isPruned(missing) || !missing.otherFiles().isEmpty() ? missing.detail() : ""))
                .toList();
    }

    List<String> warnings() {
        return warnings;
    }

    private SiteEntries entries() {
        return new SiteEntries(Sql.of(site.records()));
    }

    private void checkRemovalOfDevice(String id) {
        requireNoLevelInFile(Subject.device(id));
        if (!DeviceRemoval.isUser(id, site.records())) {
            site.records().channelIndex().listing(id).stream()
                    .filter(channel -> present.contains(Ref.of(Kind.CHANNEL, channel.id())))
                    .forEach(channel -> warnings.add("channels." + channel.id() + " still lists the removed device "
                            + id + "; take it out of the file, or the next run lists it again"));
        }
    }

    private void deleteGroup(String id) {
        requireNoLevelInFile(Subject.group(id));
        for (Channel channel : site.records().channelIndex().listing(Group.listEntry(id))) {
            if (present.contains(Ref.of(Kind.CHANNEL, channel.id()))) {
                throw inUse("group " + id, "the file still lists it in channel " + channel.id());
            }
        }
        site.groups().delete(id);
    }

    private void requireNoLevelInFile(Subject subject) {
        for (Presence level : site.records().presencesOf(subject)) {
            if (present.contains(Ref.ofLevel(level.environment(), subject))) {
                throw inUse(subject.toString(), "the file still gives it a level in " + level.environment());
            }
        }
    }

    /** What is still in it by now is not the file's to remove. */
    private void deleteEnvironment(String id) {
        Stream.concat(
                        site.records().channelIndex().in(id).stream()
                                .map(channel -> "channel " + channel.id() + " is still in it"),
                        site.records().presencesIn(id).stream()
                                .map(level -> level.subject() + " has a level there that is not from this file"))
                .findFirst()
                .ifPresent(reason -> {
                    throw inUse("environment " + id, reason);
                });
        site.deleteEnvironment(id);
    }

    private static Problem inUse(String what, String reason) {
        return new Problem(
                Problem.Code.IN_USE,
                what + " cannot be pruned, since " + reason + "; remove that first (nothing was changed)");
    }

    private Stream<Ref> pruned(Kind kind) {
        return all.stream().filter(this::isPruned).map(Missing::ref).filter(ref -> ref.kind() == kind);
    }

    private boolean isPruned(Missing missing) {
        return choice == Choice.PRUNE && missing.otherFiles().isEmpty();
    }

    private boolean isDefaultPolicy(Ref ref) {
        return ref.kind() == Kind.POLICY && site.records().policy().policy().equals(Policy.defaults());
    }

    private String effectOfRemoving(Ref ref, Function<String, DeviceDeletion> deletions) {
        return switch (ref.kind()) {
            case POLICY -> "the default policy takes its place";
            case CHANNEL -> "its keys are revoked with it";
            case ENVIRONMENT -> "";
            case DEVICE -> goingWith(deletions.apply(ref.id()));
            case GROUP -> "its levels and its places on channels' lists go with it";
            case GROUP_LEVEL, USER_LEVEL, DEVICE_LEVEL ->
                site.presence(ref.environment(), ref.subject())
                        .map(level -> "it is " + level.levelInWords() + (level.isTimed() ? " for a time" : "")
                                + inherited(ref))
                        .orElse("");
        };
    }

    /** Removing a level can raise the access of its device or user. */
    private String inherited(Ref ref) {
        return site.levels().hiddenBy(ref.environment(), ref.subject()).stream()
                .max(comparing(Presence::level))
                .map(next -> "; without it the level of " + next.subject() + " counts, now " + next.levelInWords())
                .orElse("");
    }

    private static String goingWith(DeviceDeletion deletion) {
        return Stream.concat(
                        deletion.removals().stream().map(removal -> "with " + removal.get("detail")),
                        deletion.warnings().stream())
                .collect(joining("; "));
    }

    private static Resource describe(Resource item, Ref ref, String detail) {
        item.with("kind", ref.isLevel() ? "level" : ref.kind().name().toLowerCase(Locale.ROOT))
                .with("id", idOf(ref));
        return detail.isEmpty() ? item : item.with("detail", detail);
    }

    private static String idOf(Ref ref) {
        return ref.isLevel() ? ref.subject() + " in " + ref.environment() : ref.id();
    }
}
