package org.ubipri.prisec.gateway.recovery;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.gateway.devices.DeviceDeletion;
import org.ubipri.prisec.gateway.storage.rollback.ChangeLog;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Group;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.spi.text.Fields;

/** Repeats that part of the lost changes to devices and channels which took access away. It gives nobody any. */
final class LostRestrictions {
    private LostRestrictions() {}

    /** Returns a line for each thing that it has taken away. */
    static List<String> restrictAgain(List<ChangeLog.Entry> lost, Site site) {
        List<String> done = new ArrayList<>();
        Map<String, String> devices = new LinkedHashMap<>();
        Map<String, String> channels = new LinkedHashMap<>();
        for (ChangeLog.Entry change : lost) {
            switch (change.code()) {
                case "DEVICE_SAVED" -> devices.put(requireNonNull(change.device()), change.detail());
                case "CHANNEL_SAVED" -> channels.put(requireNonNull(change.channel()), change.detail());
                case "DEVICE_DELETED" -> {
                    if (DeviceDeletion.delete(site, requireNonNull(change.device()))) {
                        done.add("the device " + change.device());
                    }
                }
                case "CHANNEL_DELETED" -> {
                    if (site.deleteChannel(requireNonNull(change.channel()))) {
                        done.add("the channel " + change.channel());
                    }
                }
                default -> {}
            }
        }
        devices.forEach((id, last) -> read(id, last, Device::read)
                .flatMap(to -> removeOwner(to, site))
                .ifPresent(done::add));
        channels.forEach((id, last) ->
                read(id, last, Channel::read).flatMap(to -> narrow(to, site)).ifPresent(done::add));
        return done;
    }

    /** Empty for a document so long that the log has cut it short. */
    private static <T> Optional<T> read(String id, String document, BiFunction<String, Fields, T> reader) {
        try {
            return Optional.of(reader.apply(id, Fields.parse(document)));
        } catch (InvalidInputException e) {
            return Optional.empty();
        }
    }

    private static Optional<String> removeOwner(Device wanted, Site site) {
        Device now = site.records().device(wanted.id()).orElse(wanted);
        String owner = now.owner();
        if (owner == null || owner.equals(wanted.owner())) {
            return Optional.empty();
        }
        site.putDevice(now.withoutOwner());
        return Optional.of("the owner " + owner + " of device " + now.id());
    }

    private static Optional<String> narrow(Channel wanted, Site site) {
        return site.records()
                .channel(wanted.id())
                .map(now -> new Channel(
                        now.id(),
                        now.environment(),
                        now.topic().withExceptionsOf(wanted.topic()),
                        now.kind(),
                        Collections.max(List.of(now.write(), wanted.write())),
                        Collections.max(List.of(now.read(), wanted.read())),
                        now.protectAs(),
                        inBoth(now.writers(), wanted.writers()),
                        inBoth(now.readers(), wanted.readers()),
                        now.suites(),
                        now.proveWriter() || Boolean.TRUE.equals(wanted.givenProveWriter()),
                        now.givenSeconds()))
                .map(narrowed -> withoutLostGroups(narrowed, site))
                .filter(narrowed -> site.putChannel(narrowed) != Saved.UNCHANGED)
                .map(narrowed -> "the access that channel " + narrowed.id() + " no longer gave");
    }

    /** A group that was made after the backup gets no members back, so its entry would admit nobody. */
    private static Channel withoutLostGroups(Channel channel, Site site) {
        Channel kept = channel;
        for (String group : channel.groups()) {
            if (!site.records().groups().exists(group)) {
                kept = kept.without(Set.of(Group.listEntry(group)));
            }
        }
        return kept;
    }

    /** Null admits anyone. */
    private static @Nullable Set<String> inBoth(@Nullable Set<String> one, @Nullable Set<String> other) {
        if (one == null || other == null) {
            return one == null ? other : one;
        }
        Set<String> both = new TreeSet<>(one);
        both.retainAll(other);
        return Collections.unmodifiableSet(both);
    }
}
