package org.ubipri.prisec.gateway.site;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.storage.records.SiteEntries;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;

/**
 * What a file is known by.
 *
 * @param name its name, or else its path
 * @param path where it lies. What it had under its path alone stays its own when it gains a name
 */
record SiteFileId(String name, @Nullable String path) {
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
    void remember(Set<Ref> refs, SiteEntries entries) {
        Map<Ref, Boolean> had = entries.of(name);
        for (String file : names()) {
            entries.of(file).keySet().stream()
                    .filter(ref -> !file.equals(name) || !refs.contains(ref))
                    .forEach(ref -> entries.release(ref, file));
        }
        refs.stream().filter(ref -> !had.getOrDefault(ref, false)).forEach(ref -> entries.put(ref, name));
    }

    private List<String> names() {
        return Stream.concat(Stream.of(name), Stream.ofNullable(path))
                .distinct()
                .toList();
    }
}
