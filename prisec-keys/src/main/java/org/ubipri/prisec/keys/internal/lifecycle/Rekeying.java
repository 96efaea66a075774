package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.suite.Suite;

/**
 * Makes keys and readerships follow changes of access, in the transaction that made them. It notes how things were before
 * the changes and compares that with how they are after, so the states in between do not count.
 */
public final class Rekeying {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final Map<String, DeviceAccess> accessBefore = new LinkedHashMap<>();
    /** These devices count as losing every right, and regaining it if they still have credentials. */
    private final Set<String> credentialsRevoked = new HashSet<>();
    /** Empty for a channel that is new. */
    private final Map<String, Optional<Channel>> channelsBefore = new HashMap<>();
    /** The ids of channels whose selection may have changed. */
    private final Set<String> toReselect = new HashSet<>();

    /** Devices whose costs have changed, each with a channel on which keys are addressed to it. */
    private final Set<Map.Entry<String, String>> readersToReselect = new LinkedHashSet<>();

    private boolean batching;

    /** Whether a channel was saved while its readerships may have lagged behind their hours. */
    private boolean reviewWasDue;

    private record AccessChange(DeviceAccess was, DeviceAccess is) {}

    public Rekeying(KeyTransaction tx) {
        this.tx = tx;
        this.records = tx.records();
    }

    /** Comes before a change to the level, description or credentials of a subject's devices. */
    public void beforeChanging(Subject subject) {
        for (String device : tx.site().devicesOf(subject)) {
            if (!accessBefore.containsKey(device)) {
                tx.site().accessOf(device).ifPresent(this::noteBefore);
            }
        }
    }

    /** The change may take the device out of the sweep's reach, so keys follow its hours first. */
    private void noteBefore(DeviceAccess device) {
        if (HoursClock.isReviewDue(records)) {
            List<Channel> unchanged = new ArrayList<>(records.channels());
            unchanged.removeIf(channel -> channelsBefore.containsKey(channel.id()));
            new Reconciliation(tx, toReselect).ofDevice(device, unchanged);
        }
        accessBefore.put(device.id(), device);
    }

    public void beforeRevoking(String device) {
        beforeChanging(Subject.device(device));
        credentialsRevoked.add(device);
    }

    public void channelSaved(String id, Optional<Channel> before) {
        channelsBefore.putIfAbsent(id, before);
        reviewWasDue |= HoursClock.isReviewDue(records);
    }

    public void reselect(Collection<Channel> affected) {
        affected.forEach(channel -> toReselect.add(channel.id()));
    }

    /** Holds back {@link #applyUnlessBatching} during {@code work}, and applies its changes at the end. */
    public void batch(Runnable work) {
        boolean nested = batching;
        batching = true;
        try {
            work.run();
        } finally {
            batching = nested;
        }
        applyUnlessBatching();
    }

    public void applyUnlessBatching() {
        if (!batching) {
            apply();
        }
    }

    /** Has keys follow all that has been noted since the last call. */
    public void apply() {
        List<AccessChange> changes = new ArrayList<>();
        for (DeviceAccess was : accessBefore.values()) {
            DeviceAccess is = tx.site().accessOf(was.id()).orElseThrow();
            if (credentialsRevoked.contains(is.id()) && is.hasCredentials()) {
                changes.add(new AccessChange(was, is.withoutCredentials()));
                changes.add(new AccessChange(is.withoutCredentials(), is));
            } else if (!is.equals(was)) {
                changes.add(new AccessChange(was, is));
            }
        }
        Set<Channel> reselected = new LinkedHashSet<>();
        for (Channel channel : records.channels()) {
            Optional<Channel> before = channelsBefore.get(channel.id());
            if (before != null) {
                followChannel(before.orElse(null), channel);
                continue;
            }
            if (toReselect.contains(channel.id())) {
                reselected.add(channel);
            }
            for (AccessChange change : changes) {
                followRoles(channel, change.was(), change.is());
                boolean costsChanged = followCosts(channel, change.was(), change.is());
                if (followSuites(channel, change.was(), change.is()) || costsChanged) {
                    reselected.add(channel);
                }
            }
        }
        // Suites are reviewed last, so that a key which must be revoked is not first retired for its suite.
        SuiteChoice choice = new SuiteChoice(tx.site());
        for (AccessChange change : changes) {
            tx.apply(
                    Cause.SELECTION_CHANGED,
                    choice.outdated(records.activeKeysOf(change.is().id())));
        }
        for (Channel channel : reselected) {
            tx.apply(Cause.SELECTION_CHANGED, choice.outdated(records.activeKeysOn(channel.id())));
        }
        for (Map.Entry<String, String> reader : readersToReselect) {
            tx.apply(
                    Cause.SELECTION_CHANGED,
                    choice.outdated(records.activeKeysHeldBy(reader.getKey(), reader.getValue())));
        }
        readersToReselect.clear();
        accessBefore.clear();
        credentialsRevoked.clear();
        channelsBefore.clear();
        toReselect.clear();
    }

    public void beforeDeleting(Channel channel) {
        apply();
        tx.apply(Cause.CHANNEL_DELETED, records.unrevokedKeysOn(channel.id()));
        for (DeviceAccess device : accessOf(tx.site().devicesIn(channel.environment()))) {
            if (hasRole(device, channel)) {
                tx.notices().rightsChanged(device.id());
            }
        }
    }

    private void followChannel(@Nullable Channel before, Channel after) {
        Set<String> devices = tx.site().devicesIn(after.environment());
        devices.addAll(accessBefore.keySet());
        if (before != null) {
            devices.addAll(tx.site().devicesIn(before.environment()));
            for (Key key : records.unrevokedKeysOn(after.id())) {
                tx.apply(KeyRules.afterChannelChange(key, after, tx.site().accessOf(key.writer())), key);
            }
        }
        for (DeviceAccess is : accessOf(devices)) {
            DeviceAccess was = accessBefore.getOrDefault(is.id(), is);
            followReadership(after, is, before != null && was.is(Role.READER, before));
            if (reviewWasDue) {
                new Reconciliation(tx, toReselect).ofReader(is, after);
            }
            followCosts(after, was, is);
            followSuites(after, was, is);
            if (hasRole(is, after) || (before != null && hasRole(was, before))) {
                tx.notices().rightsChanged(is.id());
            }
        }
    }

    private void followRoles(Channel channel, DeviceAccess was, DeviceAccess is) {
        boolean wrote = was.is(Role.WRITER, channel);
        boolean read = was.is(Role.READER, channel);
        boolean writes = is.is(Role.WRITER, channel);
        if (wrote && !writes) {
            tx.apply(Cause.WRITER_LEFT, records.unrevokedKeysOf(is.id(), channel.id()));
        }
        followReadership(channel, is, read);
        if (wrote != writes || read != is.is(Role.READER, channel)) {
            tx.notices().rightsChanged(is.id());
        }
    }

    /** Returns whether what a reader pays for each suite may have changed, in a way that counts for all writers. */
    private boolean followCosts(Channel channel, DeviceAccess was, DeviceAccess is) {
        if (!is.is(Role.READER, channel) || is.hasCostsOf(was)) {
            return false;
        }
        if (channel.topic().isAddressed()) {
            readersToReselect.add(Map.entry(is.id(), channel.id()));
            return false;
        }
        return CountedListeners.recount(tx, channel.id(), is);
    }

    /** Returns whether the device's say in the suites of the channel's writers may have changed. */
    private boolean followSuites(Channel channel, DeviceAccess was, DeviceAccess is) {
        boolean read = was.is(Role.READER, channel);
        boolean reads = is.is(Role.READER, channel);
        boolean framesChanged = reads && !is.device().equals(was.device()) && followFrames(channel, is);
        if (reads && !is.suites().equals(was.suites())) {
            Readership readership =
                    records.readership(channel.id(), is.id()).orElseThrow().withSuites(is.suites());
            if (read && is.declaredSuites().isPresent() && !is.declaredSuites().equals(was.declaredSuites())) {
                return followDeclaration(channel, readership, was.suites()) || framesChanged;
            }
            records.putReadership(readership);
            tx.notices().rightsChanged(is.id());
            return true;
        }
        return framesChanged || (read != reads && was.narrowsSuites());
    }

    /**
     * A listener that declares other suites counts as the newest, so that it cannot crowd out those who came after it. One
     * that is served and only gains suites keeps its place, or a listener that was refused would crowd it out.
     */
    private boolean followDeclaration(Channel channel, Readership readership, Set<Suite> before) {
        boolean losesPlace =
                readership.isListening() && !(readership.suites().containsAll(before) && isServed(channel, before));
        records.putReadership(losesPlace ? readership.listeningFrom(tx.now()) : readership);
        return readership.isListening() || channel.topic().isAddressed();
    }

    /** Whether the channel has active keys, and a listener with these suites can have them all. */
    private boolean isServed(Channel channel, Set<Suite> listener) {
        List<Key> keys = records.activeKeysOn(channel.id());
        return !keys.isEmpty() && keys.stream().map(Key::suite).allMatch(listener::contains);
    }

    /** Returns whether the room that a reader has for proofs may have changed. */
    private boolean followFrames(Channel channel, DeviceAccess reader) {
        Readership readership = records.readership(channel.id(), reader.id()).orElseThrow();
        ListenerType was = readership.listenerType();
        if (was == null) {
            return false;
        }
        ListenerType is = ListenerType.of(reader, was.verifiesSignatures());
        records.putReadership(readership.with(is));
        return !is.equals(was);
    }

    private void followReadership(Channel channel, DeviceAccess device, boolean readBefore) {
        boolean reads = device.is(Role.READER, channel);
        if (reads && !readBefore) {
            tx.beginReadership(channel, device);
        } else if (readBefore && !reads) {
            tx.endReadership(channel, device);
        }
    }

    private static boolean hasRole(DeviceAccess device, Channel channel) {
        return device.is(Role.WRITER, channel) || device.is(Role.READER, channel);
    }

    private List<DeviceAccess> accessOf(Collection<String> devices) {
        List<DeviceAccess> known = new ArrayList<>();
        for (String device : devices) {
            tx.site().accessOf(device).ifPresent(known::add);
        }
        return known;
    }
}
