package org.ubipri.prisec.gateway.site;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.records.SiteEntries;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;
import org.ubipri.prisec.keys.spi.site.ProgressListener;

/**
 * What a file is known by.
 *
 * @param name its name, or else its path
 * @param path where it lies. What it had under its path alone stays its own when it gains a name
 */
record SiteFileId(String name, @Nullable String path) {
    private static final int ENTRIES_AT_ONCE = 1000;

    /** The entries that it had when it was last applied, each with whether no other file has applied it since. */
    Map<Ref, Boolean> entriesIn(SiteEntries entries) {
        Map<Ref, Boolean> had = new HashMap<>();
        names().forEach(file -> entries.of(file).forEach((ref, latest) -> had.merge(ref, latest, Boolean::logicalOr)));
        return had;
    }

    List<String> otherFilesWith(Ref ref, SiteEntries entries) {
        return entries.filesWith(ref).stream()
                .filter(file -> !names().contains(file))
                .toList();
    }

    /** From now on the file has just these. */
    void remember(Set<Ref> refs, SiteEntries entries, ProgressListener progress) {
        Map<Ref, Boolean> had = entries.of(name);
        if (path != null && !path.equals(name)) {
            entries.release(List.copyOf(entries.of(path).keySet()), path);
        }
        entries.release(had.keySet().stream().filter(ref -> !refs.contains(ref)).toList(), name);

        List<Ref> taken =
                refs.stream().filter(ref -> !had.getOrDefault(ref, false)).toList();
        for (int from = 0; from < taken.size(); from += ENTRIES_AT_ONCE) {
            progress.reached("noting the file's entries", from, taken.size());
            List<Ref> some = taken.subList(from, Math.min(from + ENTRIES_AT_ONCE, taken.size()));
            entries.add(some.stream().filter(ref -> !had.containsKey(ref)).toList(), name);
            entries.markLatest(some, name);
        }
    }

    private List<String> names() {
        return Stream.concat(Stream.of(name), Stream.ofNullable(path))
                .distinct()
                .toList();
    }
}
