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
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.ChannelIndex;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.ProgressListener;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.ListenerType;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.suite.Suite;

/**
 * Makes keys and readerships follow changes of access, in the transaction that made them. It notes how things were before
 * the changes and compares that with how they are after, so the states in between do not count. The work goes device by
 * device, and grows with the channels that each one reads, never with all channels.
 */
public final class Rekeying {
    private final KeyTransaction tx;
    private final Store.Transaction records;
    private final Map<String, DeviceAccess> accessBefore = new LinkedHashMap<>();
    /** These devices count as losing every right, and regaining it if they still have credentials. */
    private final Set<String> credentialsRevoked = new HashSet<>();
    /** Whose devices have been noted. One that comes to them later is noted by that change. */
    private final Set<Subject> notedSubjects = new HashSet<>();

    private SavedChannels savedChannels = new SavedChannels();
    /** The ids of channels whose selection may have changed. */
    private final Set<String> toReselect = new TreeSet<>();

    private ProgressListener progress = ProgressListener.UNHEARD;

    /** Devices whose costs have changed, each with a channel on which keys are addressed to it. */
    private final Set<Map.Entry<String, String>> readersToReselect = new LinkedHashSet<>();

    private boolean batching;

    /** Whether a channel was saved while its readerships may have lagged behind their hours. */
    private boolean reviewWasDue;

    public Rekeying(KeyTransaction tx) {
        this.tx = tx;
        this.records = tx.records();
    }

    public void reportTo(ProgressListener listener) {
        progress = listener;
    }

    /** Comes before a change to the level, description or credentials of a subject's devices. */
    public void beforeChanging(Subject subject) {
        if (subject.kind() != Presence.Kind.DEVICE && !notedSubjects.add(subject)) {
            return;
        }
        for (String device : tx.site().devicesOf(subject)) {
            if (!accessBefore.containsKey(device)) {
                tx.site().accessOf(device).ifPresent(this::noteBefore);
            }
        }
    }

    /** The change may take the device out of the sweep's reach, so keys follow its hours first. */
    private void noteBefore(DeviceAccess device) {
        if (HoursClock.isReviewDue(records)) {
            new Reconciliation(tx, toReselect).ofDevice(device, this::isUnchanged);
        }
        accessBefore.put(device.id(), device);
    }

    public void beforeRevoking(String device) {
        beforeChanging(Subject.device(device));
        credentialsRevoked.add(device);
    }

    public void channelSaved(Channel channel, Optional<Channel> before) {
        savedChannels.add(channel, before);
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
        Map<String, DeviceAccess> accessNow = new HashMap<>();
        List<String> writers = new ArrayList<>();
        progress.forEach("updating devices' rights", accessBefore.values(), was -> {
            DeviceAccess is = tx.site().accessOf(was.id()).orElseThrow();
            accessNow.put(is.id(), is);
            if (followDevice(was, is) && was.hasCredentials()) {
                writers.add(is.id());
            }
        });
        followSavedChannels(accessNow);

        // Suites are reviewed last, so that a key which must be revoked is not first retired for its suite.
        SuiteChoice choice = new SuiteChoice(tx.site());
        toReselect.removeIf(savedChannels::has);
        progress.forEach(
                "reviewing writers' suites",
                writers,
                id -> tx.apply(Cause.SELECTION_CHANGED, choice.outdated(records.activeKeysOf(id))));
        progress.forEach(
                "reviewing channels' suites",
                toReselect,
                id -> tx.apply(Cause.SELECTION_CHANGED, choice.outdated(records.activeKeysOn(id))));
        for (Map.Entry<String, String> reader : readersToReselect) {
            tx.apply(
                    Cause.SELECTION_CHANGED,
                    choice.outdated(records.activeKeysHeldBy(reader.getKey(), reader.getValue())));
        }
        readersToReselect.clear();
        accessBefore.clear();
        notedSubjects.clear();
        credentialsRevoked.clear();
        savedChannels = new SavedChannels();
        toReselect.clear();
    }

    public void beforeDeleting(List<Channel> channels) {
        apply();
        progress.forEach(
                "revoking channels' keys",
                channels,
                channel -> tx.apply(Cause.CHANNEL_DELETED, records.unrevokedKeysOn(channel.id())));
        ChannelIndex deleted = ChannelIndex.of(channels);
        Set<String> environments = channels.stream().map(Channel::environment).collect(Collectors.toSet());
        progress.forEach("updating devices' rights", tx.site().devicesIn(environments), id -> {
            if (tx.site().accessOf(id).filter(deleted::admits).isPresent()) {
                tx.notices().rightsChanged(id);
            }
        });
    }

    /** {@code accessNow} has the devices that were noted. */
    private void followSavedChannels(Map<String, DeviceAccess> accessNow) {
        progress.forEach("checking channels' keys", savedChannels.changed(), this::followChannel);
        Set<String> environments = savedChannels.environments();
        if (environments.isEmpty()) {
            return;
        }
        Set<String> devices = tx.site().devicesIn(environments);
        devices.addAll(accessBefore.keySet());
        progress.forEach(
                "finding channels' readers",
                devices,
                id -> Optional.ofNullable(accessNow.get(id))
                        .or(() -> tx.site().accessOf(id))
                        .ifPresent(is -> followSavedChannels(accessBefore.getOrDefault(id, is), is)));
        if (reviewWasDue) {
            savedChannels.changed().forEach(this::reconcileReaders);
        }
    }

    private void followChannel(Channel channel) {
        for (Key key : records.unrevokedKeysOn(channel.id())) {
            tx.apply(KeyRules.afterChannelChange(key, channel, tx.site().accessOf(key.writer())), key);
        }
    }

    private void followSavedChannels(DeviceAccess was, DeviceAccess is) {
        if (!savedChannels.concern(was, is)) {
            return;
        }
        List<Channel> reads = savedChannels.readNow(is);
        followReaderships(is, savedChannels.readBefore(was), reads);
        for (Channel channel : reads) {
            if (reviewWasDue) {
                tx.readershipOf(channel, is);
            }
            followCosts(channel, was, is);
            followSuites(channel, was, is);
        }
        tx.notices().rightsChanged(is.id());
    }

    /** Ends the readerships that hours had ended before the channel was saved. */
    private void reconcileReaders(Channel channel) {
        Reconciliation reconciliation = new Reconciliation(tx, toReselect);
        for (String id : records.readersOf(channel.id())) {
            tx.site().accessOf(id).ifPresent(reader -> reconciliation.ofReader(reader, channel));
        }
    }

    /** On the channels that have not been saved. Returns whether anything about the device has changed. */
    private boolean followDevice(DeviceAccess was, DeviceAccess is) {
        if (credentialsRevoked.contains(is.id()) && is.hasCredentials()) {
            followRoles(was, is.withoutCredentials());
            followRoles(is.withoutCredentials(), is);
        } else if (is.equals(was)) {
            return false;
        } else {
            followRoles(was, is);
        }
        return true;
    }

    private void followRoles(DeviceAccess was, DeviceAccess is) {
        ChannelIndex channels = records.channelIndex();
        if (channels.givesMore(Role.WRITER, was, is)) {
            List<Key> keys = new ArrayList<>(records.unrevokedKeysOf(is.id()));
            keys.removeIf(key -> records.channel(key.channel().id())
                    .filter(channel ->
                            isUnchanged(channel) && was.is(Role.WRITER, channel) && !is.is(Role.WRITER, channel))
                    .isEmpty());
            tx.apply(Cause.WRITER_LEFT, keys);
        }

        List<Channel> read = unchangedAmong(channels.withRole(Role.READER, was));
        List<Channel> reads = unchangedAmong(channels.withRole(Role.READER, is));
        followReaderships(is, read, reads);
        List<Channel> either = new ArrayList<>(reads);
        either.addAll(without(read, reads));
        for (Channel channel : either) {
            boolean costsChanged = followCosts(channel, was, is);
            if (followSuites(channel, was, is) || costsChanged) {
                toReselect.add(channel.id());
            }
        }

        if (Stream.of(Role.values())
                .anyMatch(role -> channels.givesMore(role, was, is) || channels.givesMore(role, is, was))) {
            tx.notices().rightsChanged(is.id());
        }
    }

    /** Returns whether what a reader pays for each suite may have changed, in a way that counts for all writers. */
    private boolean followCosts(Channel channel, DeviceAccess was, DeviceAccess is) {
        if (!was.is(Role.READER, channel) || !is.is(Role.READER, channel) || is.hasCostsOf(was)) {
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

    private void followReaderships(DeviceAccess device, List<Channel> read, List<Channel> reads) {
        without(reads, read).forEach(channel -> tx.beginReadership(channel, device));
        tx.endReaderships(without(read, reads), device);
    }

    private boolean isUnchanged(Channel channel) {
        return !savedChannels.has(channel.id());
    }

    private List<Channel> unchangedAmong(List<Channel> channels) {
        return channels.stream().filter(this::isUnchanged).collect(Collectors.toList());
    }

    private static List<Channel> without(List<Channel> channels, List<Channel> others) {
        Set<String> ids = others.stream().map(Channel::id).collect(Collectors.toSet());
        return channels.stream().filter(channel -> !ids.contains(channel.id())).collect(Collectors.toList());
    }
}
