package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;

/** Makes keys and readerships follow a change of access, in the turn that made the change. */
public final class Rekeying {
    private final KeyTransaction turn;
    private final Store.Transaction records;

    private record Move(DeviceAccess was, DeviceAccess is) {}

    public Rekeying(KeyTransaction turn) {
        this.turn = turn;
        this.records = turn.records();
    }

    public void of(AccessChanges changes) {
        List<Move> moves = new ArrayList<>();
        for (DeviceAccess was : changes.standings.values()) {
            DeviceAccess is = turn.accessOf(was.id()).orElseThrow();
            if (changes.interrupted.contains(is.id()) && is.hasCredentials()) {
                moves.add(new Move(was, is.withoutCredentials()));
                moves.add(new Move(is.withoutCredentials(), is));
            } else if (!is.equals(was)) {
                moves.add(new Move(was, is));
            }
        }
        Set<Channel> reselected = new LinkedHashSet<>();
        for (Channel channel : records.channels()) {
            Optional<Channel> before = changes.channels.get(channel.id());
            if (before != null) {
                followChannel(before.orElse(null), channel, changes.standings);
                continue;
            }
            if (changes.reselected.contains(channel.id())) {
                reselected.add(channel);
            }
            for (Move move : moves) {
                followRoles(channel, move.was(), move.is());
                if (followSuites(channel, move.was(), move.is())) {
                    reselected.add(channel);
                }
            }
        }
        // Suites are reviewed last, so that a key which must be revoked is not first retired for its suite.
        SuiteChoice choice = new SuiteChoice(turn);
        moves.forEach(move -> choice.review(records.activeKeysOf(move.is().id())));
        reselected.forEach(channel -> choice.review(records.activeKeysOn(channel.id())));
    }

    public void ofDeleting(Channel channel) {
        turn.apply(Cause.CHANNEL_DELETED, records.unrevokedKeysOn(channel.id()));
        for (DeviceAccess device : standingsOf(turn.devicesIn(channel.environment()))) {
            if (hasRole(device, channel)) {
                turn.aftermath().rightsChanged(device.id());
            }
        }
    }

    private void followChannel(@Nullable Channel before, Channel after, Map<String, DeviceAccess> standingsBefore) {
        Set<String> devices = turn.devicesIn(after.environment());
        devices.addAll(standingsBefore.keySet());
        if (before != null) {
            devices.addAll(turn.devicesIn(before.environment()));
            for (Key key : records.unrevokedKeysOn(after.id())) {
                turn.apply(KeyRules.afterChannelChange(key, after, turn.accessOf(key.writer())), key);
            }
        }
        for (DeviceAccess is : standingsOf(devices)) {
            DeviceAccess was = standingsBefore.getOrDefault(is.id(), is);
            followReadership(after, is, before != null && was.is(Role.READER, before));
            followSuites(after, was, is);
            if (hasRole(is, after) || (before != null && hasRole(was, before))) {
                turn.aftermath().rightsChanged(is.id());
            }
        }
    }

    private void followRoles(Channel channel, DeviceAccess was, DeviceAccess is) {
        boolean wrote = was.is(Role.WRITER, channel);
        boolean read = was.is(Role.READER, channel);
        boolean writes = is.is(Role.WRITER, channel);
        if (wrote && !writes) {
            turn.apply(Cause.WRITER_LEFT, records.unrevokedKeysOf(is.id(), channel.id()));
        }
        followReadership(channel, is, read);
        if (wrote != writes || read != is.is(Role.READER, channel)) {
            turn.aftermath().rightsChanged(is.id());
        }
    }

    /** Returns whether the device's say in the suites of the channel's writers may have changed. */
    private boolean followSuites(Channel channel, DeviceAccess was, DeviceAccess is) {
        boolean read = was.is(Role.READER, channel);
        boolean reads = is.is(Role.READER, channel);
        if (reads && !is.suites().equals(was.suites())) {
            Readership readership = records.readership(channel.id(), is.id()).orElseThrow();
            records.putReadership(readership.withSuites(is.suites()));
            turn.aftermath().rightsChanged(is.id());
            return true;
        }
        return read != reads && was.lacksSomeSuite();
    }

    private void followReadership(Channel channel, DeviceAccess device, boolean readBefore) {
        boolean reads = device.is(Role.READER, channel);
        if (reads && !readBefore) {
            records.putReadership(new Readership(
                    channel.id(), device.id(), records.nextKeyId(), Readership.NOT_LISTENING, device.suites()));
        } else if (readBefore && !reads) {
            records.deleteReadership(channel.id(), device.id());
            turn.apply(Cause.READER_LEFT, records.activeKeysHeldBy(device.id(), channel.id()));
        }
    }

    private static boolean hasRole(DeviceAccess device, Channel channel) {
        return device.is(Role.WRITER, channel) || device.is(Role.READER, channel);
    }

    private List<DeviceAccess> standingsOf(Collection<String> devices) {
        List<DeviceAccess> standings = new ArrayList<>();
        for (String device : devices) {
            turn.accessOf(device).ifPresent(standings::add);
        }
        return standings;
    }
}
