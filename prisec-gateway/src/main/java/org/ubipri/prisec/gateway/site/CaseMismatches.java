package org.ubipri.prisec.gateway.site;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.store.AllDevices;
import org.ubipri.prisec.keys.spi.store.SiteRecords;

/**
 * Finds names in a file that mean no device, but would in another letter case. They are no fault, since a user may have
 * no device yet, but a block under such a name blocks nobody.
 */
final class CaseMismatches {
    private CaseMismatches() {}

    /** A warning for each. The file's devices must have been saved. */
    static List<String> in(SiteFile file, SiteRecords records) {
        Stream<String> users = file.levels.stream()
                .map(entry -> entry.value().subject())
                .filter(subject -> subject.kind() == Presence.Kind.USER)
                .map(Presence.Subject::id);
        Stream<String> listed = file.channels.stream()
                .flatMap(entry ->
                        Stream.of(entry.value().writers(), entry.value().readers()))
                .filter(Objects::nonNull)
                .flatMap(Set::stream)
                .filter(name ->
                        Group.namedBy(name).isEmpty() && records.device(name).isEmpty());
        Map<String, String> unknown = new HashMap<>();
        Stream<String> members = file.groups.stream().flatMap(entry -> entry.value().users().stream());
        Stream.concat(Stream.concat(users, members), listed)
                .filter(name -> records.devicesOwnedBy(name).isEmpty())
                .forEach(name -> unknown.put(name.toLowerCase(Locale.ROOT), name));
        if (unknown.isEmpty()) {
            return List.of();
        }
        Set<String> warnings = new TreeSet<>();
        StreamSupport.stream(AllDevices.in(records).spliterator(), false)
                .flatMap(device -> Stream.of(device.id(), device.owner()))
                .filter(Objects::nonNull)
                .forEach(known -> {
                    String given = unknown.get(known.toLowerCase(Locale.ROOT));
                    if (given != null && !given.equals(known)) {
                        warnings.add(given + " stands for no device, since letter case counts in ids; did you mean "
                                + known + "?");
                    }
                });
        return List.copyOf(warnings);
    }
}
