package org.ubipri.prisec.gateway.site;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Kind;
import org.ubipri.prisec.gateway.storage.records.SiteEntries.Ref;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.spi.text.Text;

/** What a file asks for. It has been checked against itself, but not yet against a gateway. */
final class SiteFile {
    private static final int LONGEST_NAME = 500;

    /** {@code where} is its place in the file, for errors. */
    record Entry<T>(String where, T value) {}

    final List<Entry<Environment>> environments = new ArrayList<>();
    final List<Entry<Device>> devices = new ArrayList<>();
    final List<Entry<Group>> groups = new ArrayList<>();
    final List<Entry<Presence>> levels = new ArrayList<>();
    final List<Entry<Channel>> channels = new ArrayList<>();

    @Nullable
    Policy policy;

    /** What the file is known by wherever it lies, if it says. */
    @Nullable
    String name;

    /** For a name or a path. */
    static String checkName(String name) {
        if (name.isEmpty()
                || name.length() > LONGEST_NAME
                || !Text.printable(name).equals(name)) {
            throw new InvalidInputException("expected 1 to " + LONGEST_NAME + " characters on one line");
        }
        return name;
    }

    int size() {
        int members =
                groups.stream().mapToInt(group -> group.value().users().size()).sum();
        return environments.size() + devices.size() + groups.size() + members + levels.size() + channels.size();
    }

    Set<Ref> refs() {
        Set<Ref> refs = new LinkedHashSet<>();
        if (policy != null) {
            refs.add(Ref.of(Kind.POLICY, "policy"));
        }
        environments.forEach(
                entry -> refs.add(Ref.of(Kind.ENVIRONMENT, entry.value().id())));
        devices.forEach(entry -> refs.add(Ref.of(Kind.DEVICE, entry.value().id())));
        groups.forEach(entry -> refs.add(Ref.of(Kind.GROUP, entry.value().id())));
        channels.forEach(entry -> refs.add(Ref.of(Kind.CHANNEL, entry.value().id())));
        levels.forEach(entry ->
                refs.add(Ref.ofLevel(entry.value().environment(), entry.value().subject())));
        return refs;
    }
}
