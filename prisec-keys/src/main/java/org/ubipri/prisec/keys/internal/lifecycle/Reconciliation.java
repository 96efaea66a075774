package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;

/**
 * Brings a device's keys and readerships into line with the rights that hours give it now. Unlike {@link Rekeying}, it
 * needs no record of how things were before, and can be repeated.
 */
final class Reconciliation {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final Set<String> toReselect;

    /** It adds to {@code toReselect} the ids of channels whose writers may now have a better suite. */
    Reconciliation(KeyTransaction tx, Set<String> toReselect) {
        this.toReselect = toReselect;
        this.tx = tx;
        this.records = tx.records();
    }

    void ofDevice(String id) {
        tx.site().accessOf(id).ifPresent(device -> ofDevice(device, any -> true));
    }

    void ofDevice(DeviceAccess device, Predicate<Channel> wanted) {
        Set<String> placesWithHours = tx.site().levels().entriesFor(Subject.device(device.id())).stream()
                .filter(Presence::hasHours)
                .map(Presence::environment)
                .collect(Collectors.toCollection(TreeSet::new));
        if (placesWithHours.isEmpty() || !device.hasCredentials()) {
            return;
        }
        for (String environment : placesWithHours) {
            records.channelIndex().in(environment).stream().filter(wanted).forEach(channel -> ofRoles(device, channel));
        }

        tx.reviewSuites(records.activeKeysOf(device.id()));
        tx.notices().rightsChanged(device.id());
    }

    private void ofRoles(DeviceAccess device, Channel channel) {
        if (device.passesList(Role.WRITER, channel) && !device.is(Role.WRITER, channel)) {
            tx.apply(Cause.WRITER_LEFT, records.unrevokedKeysOf(device.id(), channel.id()));
        }
        if (device.passesList(Role.READER, channel)) {
            ofReader(device, channel);
        }
    }

    void ofReader(DeviceAccess device, Channel channel) {
        Optional<Readership> readership = records.readership(channel.id(), device.id());
        boolean reads = device.is(Role.READER, channel);
        if (reads && readership.isEmpty()) {
            tx.beginReadership(channel, device);
        } else if (!reads && readership.isPresent()) {
            tx.endReadership(channel, device);
            if (readership.get().isListening() && device.narrowsSuites()) {
                toReselect.add(channel.id());
            }
        }
    }
}
