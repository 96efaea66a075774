package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.store.AuditThrottle;
import org.ubipri.prisec.keys.spi.DeviceRemoval;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Role;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.protocol.MessageCipher;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** One transaction of the key service, at one instant and on one actor's behalf. Every change to a key passes here. */
public record KeyTransaction(
        Store.Transaction records,
        long now,
        String actor,
        Selector selector,
        PendingNotices aftermath,
        DeviceLimits limits,
        AuditThrottle repeats) {
    public KeyTransaction by(String newActor) {
        return new KeyTransaction(records, now, newActor, selector, aftermath, limits, repeats);
    }

    public KeyTransaction selectingWith(Selector newSelector) {
        return new KeyTransaction(records, now, actor, newSelector, aftermath, limits, repeats);
    }

    public KeyTransaction telling(PendingNotices newAftermath) {
        return new KeyTransaction(records, now, actor, selector, newAftermath, limits, repeats);
    }

    public void record(Event event) {
        records.record(event);
        aftermath.happened(event);
    }

    /** For an event that changed nothing, and so can come at any rate. */
    public void recordRepeatable(Event event) {
        if (repeats.admits(event, now)) {
            record(event);
        } else {
            aftermath.happenedUnwritten(event);
        }
    }

    public void recordRefusal(
            Reason reason, String device, @Nullable String channel, @Nullable Long keyId, String detail) {
        recordRepeatable(new Event(Event.Type.REFUSAL, reason.name(), actor, device, channel, keyId, null, detail));
    }

    public Optional<DeviceAccess> accessOf(String id) {
        return records.device(id).map(this::accessOf);
    }

    public DeviceAccess accessOf(Device device) {
        List<Presence> weakestFirst = new ArrayList<>();
        if (device.owner() != null) {
            weakestFirst.addAll(records.presencesOf(Subject.user(device.owner())));
        }
        weakestFirst.addAll(records.presencesOf(Subject.device(device.id())));
        Map<String, Presence> presences = new HashMap<>();
        for (Presence presence : weakestFirst) {
            presences.put(presence.environment(), presence);
        }
        LinkState link = records.linkOf(device.id()).orElse(null);
        return new DeviceAccess(
                device, link, link != null || records.oscore().of(device.id()).isPresent(), presences);
    }

    public List<String> devicesOf(Subject subject) {
        return subject.kind() == Presence.Kind.USER ? records.devicesOwnedBy(subject.id()) : List.of(subject.id());
    }

    /** Those with a level there, their own or their owner's. */
    public Set<String> devicesIn(String environment) {
        Set<String> devices = new LinkedHashSet<>();
        for (Presence presence : records.presencesIn(environment)) {
            devices.addAll(devicesOf(presence.subject()));
        }
        return devices;
    }

    /** Channels never overlap, so a topic has at most one. */
    public Optional<Channel> channelOf(String topic) {
        return records.channels().stream()
                .filter(channel -> channel.topic().filter().matches(topic))
                .findFirst();
    }

    /** The keys that a reader of these topics is going to meet. */
    public List<Key> activeKeysFor(DeviceAccess reader, Channel channel, TopicFilter topics) {
        TopicFilter readable = channel.topic().topicsOf(Role.READER, reader.id());
        List<Key> keys = new ArrayList<>(channel.topic()
                .onlyWriterUnder(topics)
                .map(records::activeKeysOf)
                .orElseGet(() -> records.activeKeysOn(channel.id())));
        keys.removeIf(key -> !key.channel().id().equals(channel.id())
                || !key.scope().overlaps(topics)
                || !readable.covers(key.scope()));
        return keys;
    }

    /** Those of them that it may have come too late for. No reader is too late for state, so those are not fetched. */
    public List<Key> keysToCheckOnListening(DeviceAccess reader, Channel channel, TopicFilter topics) {
        return channel.kind() == ChannelKind.STATE ? List.of() : activeKeysFor(reader, channel, topics);
    }

    /** Also retires a key that the reader came too late for, so that it can read the next. */
    public Optional<Reason> refusalToRead(Key key, DeviceAccess reader, boolean heldInAnotherRun) {
        Channel channel = records.channel(key.channel().id()).orElse(null);
        Optional<Reason> refusal = KeyRules.refusalToRead(key, channel, reader);
        if (channel == null || refusal.isPresent()) {
            return refusal;
        }
        if (DeviceRemoval.wasForEarlierDevice(key, reader, records)) {
            return Optional.of(Reason.DENIED);
        }
        Readership readership = records.readership(channel.id(), reader.id()).orElseThrow();
        Optional<Cause> late = KeyRules.cameTooLate(key, channel, readership, heldInAnotherRun);
        late.ifPresent(cause -> apply(cause, key));
        return late.map(cause -> Reason.BEFORE_JOIN);
    }

    /** The caller's own, so it may outlast the turn. */
    public MessageCipher newCipher(Key key) {
        return new MessageCipher(key.id(), key.suite(), records.materialOf(key));
    }

    /** A key as it is now, whether or not the sweep has reached it. */
    public Optional<Key> key(long id) {
        return records.key(id).flatMap(this::age);
    }

    public Optional<Key> age(Key key) {
        Optional<Key> aged = KeyRules.asOf(key, now);
        if (aged.isPresent()) {
            by(Event.TIME).save(key, aged.get());
        } else {
            if (key.isActive()) {
                by(Event.TIME).announce(Event.Type.RETIREMENT, key);
            }
            records.deleteKey(key.id());
            record(Event.about(key, Event.Type.DESTRUCTION, Cause.AGE.name(), Event.TIME, key.writer()));
        }
        return aged;
    }

    public void apply(Cause cause, List<Key> keys) {
        for (Key key : keys) {
            apply(cause, key);
        }
    }

    /** {@code key} must be as the store has it, or an earlier change in this turn would be undone. */
    public void apply(Cause cause, Key key) {
        save(key, KeyRules.after(cause, key, now));
    }

    private void save(Key before, Key after) {
        if (!after.equals(before)) {
            records.updateKey(after, KeyRules.leasesEndBy(after, now));
        }
        if (after.state() != before.state()) {
            announce(after.state() == Key.State.REVOKED ? Event.Type.REVOCATION : Event.Type.RETIREMENT, after);
        }
    }

    private void announce(Event.Type type, Key key) {
        record(Event.about(key, type, key.cause().name(), actor, key.writer()));
        hintHoldersOf(key);
    }

    public void hintHoldersOf(Key key) {
        aftermath.hint(key.writer(), key.id());
        for (String holder : records.holdersOf(key.id())) {
            aftermath.hint(holder, key.id());
        }
    }
}
