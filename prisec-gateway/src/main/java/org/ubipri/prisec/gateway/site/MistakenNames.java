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
 * Finds names in a file that mean no device, and look like a slip. They are no fault, since a user may have no device
 * yet, but a block under such a name blocks nobody.
 */
final class MistakenNames {
    private MistakenNames() {}

    /** A warning for each. The file's devices and groups must have been saved. */
    static List<String> in(SiteFile file, SiteRecords records) {
        Set<String> warnings = new TreeSet<>();
        Map<String, String> unknown = new HashMap<>();
        Stream.concat(
                        usersIn(file),
                        listedIn(file).filter(name -> records.device(name).isEmpty()))
                .distinct()
                .filter(name -> records.devicesOwnedBy(name).isEmpty())
                .forEach(name -> {
                    unknown.put(name.toLowerCase(Locale.ROOT), name);
                    if (records.device(name).isPresent()) {
                        warnings.add(name + " is a device, but is named as a user; name its owner instead");
                    } else if (records.groups().exists(name)) {
                        warnings.add(name + " is a group, but is named as a user; a channel's lists name it as "
                                + Group.listEntry(name));
                    }
                });
        if (!unknown.isEmpty()) {
            warnings.addAll(inAnotherCase(unknown, records));
        }
        return List.copyOf(warnings);
    }

    private static Stream<String> usersIn(SiteFile file) {
        Stream<String> withLevels = file.levels.stream()
                .map(entry -> entry.value().subject())
                .filter(subject -> subject.kind() == Presence.Kind.USER)
                .map(Presence.Subject::id);
        return Stream.concat(withLevels, file.groups.stream().flatMap(entry -> entry.value().users().stream()));
    }

    private static Stream<String> listedIn(SiteFile file) {
        return file.channels.stream()
                .flatMap(entry ->
                        Stream.of(entry.value().writers(), entry.value().readers()))
                .filter(Objects::nonNull)
                .flatMap(Set::stream)
                .filter(name -> Group.namedBy(name).isEmpty());
    }

    /** {@code unknown} has each name under its lower case. */
    private static List<String> inAnotherCase(Map<String, String> unknown, SiteRecords records) {
        return StreamSupport.stream(AllDevices.in(records).spliterator(), false)
                .flatMap(device -> Stream.of(device.id(), device.owner()))
                .filter(Objects::nonNull)
                .flatMap(known -> Stream.ofNullable(unknown.get(known.toLowerCase(Locale.ROOT)))
                        .filter(given -> !given.equals(known))
                        .map(given -> given + " stands for no device, since letter case counts in ids; did you mean "
                                + known + "?"))
                .toList();
    }
}
