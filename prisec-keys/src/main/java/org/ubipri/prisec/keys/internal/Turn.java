package org.ubipri.prisec.keys.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.access.internal.Channel;
import org.ubipri.prisec.access.internal.ChannelKind;
import org.ubipri.prisec.access.internal.Device;
import org.ubipri.prisec.access.internal.Link;
import org.ubipri.prisec.access.internal.Presence;
import org.ubipri.prisec.access.internal.Presence.Subject;
import org.ubipri.prisec.access.internal.Role;
import org.ubipri.prisec.access.internal.Standing;
import org.ubipri.prisec.access.internal.TopicFilter;
import org.ubipri.prisec.envelope.internal.MessageCipher;
import org.ubipri.prisec.keys.internal.Key.Cause;
import org.ubipri.prisec.selection.Selector;

/** One transaction of the key service, at one instant and on one actor's behalf. Every change to a key passes here. */
record Turn(
        Store.Transaction records,
        long now,
        String actor,
        Selector selector,
        Aftermath aftermath,
        Limits limits,
        Repeats repeats) {
    Turn by(String newActor) {
        return new Turn(records, now, newActor, selector, aftermath, limits, repeats);
    }

    Turn selectingWith(Selector newSelector) {
        return new Turn(records, now, actor, newSelector, aftermath, limits, repeats);
    }

    Turn telling(Aftermath newAftermath) {
        return new Turn(records, now, actor, selector, newAftermath, limits, repeats);
    }

    void record(Event event) {
        records.record(event);
        aftermath.happened(event);
    }

    /** For an event that changed nothing, and so can come at any rate. */
    void recordRepeatable(Event event) {
        if (repeats.admits(event, now)) {
            record(event);
        } else {
            aftermath.happenedUnwritten(event);
        }
    }

    void recordRefusal(Reason reason, String device, @Nullable String channel, @Nullable Long keyId, String detail) {
        recordRepeatable(new Event(Event.Type.REFUSAL, reason.name(), actor, device, channel, keyId, null, detail));
    }

    Optional<Standing> standing(String id) {
        return records.device(id).map(this::standing);
    }

    Standing standing(Device device) {
        List<Presence> weakestFirst = new ArrayList<>();
        if (device.owner() != null) {
            weakestFirst.addAll(records.presencesOf(Subject.user(device.owner())));
        }
        weakestFirst.addAll(records.presencesOf(Subject.device(device.id())));
        Map<String, Presence> presences = new HashMap<>();
        for (Presence presence : weakestFirst) {
            presences.put(presence.environment(), presence);
        }
        Link link = records.linkOf(device.id()).orElse(null);
        return new Standing(
                device, link, link != null || records.oscore().of(device.id()).isPresent(), presences);
    }

    List<String> devicesOf(Subject subject) {
        return subject.kind() == Presence.Kind.USER ? records.devicesOwnedBy(subject.id()) : List.of(subject.id());
    }

    /** Those with a level there, their own or their owner's. */
    Set<String> devicesIn(String environment) {
        Set<String> devices = new LinkedHashSet<>();
        for (Presence presence : records.presencesIn(environment)) {
            devices.addAll(devicesOf(presence.subject()));
        }
        return devices;
    }

    /** Channels never overlap, so a topic has at most one. */
    Optional<Channel> channelOf(String topic) {
        return records.channels().stream()
                .filter(channel -> channel.topic().filter().matches(topic))
                .findFirst();
    }

    /** The keys that a reader of these topics is going to meet. */
    List<Key> activeKeysFor(Standing reader, Channel channel, TopicFilter topics) {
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
    List<Key> keysToCheckOnListening(Standing reader, Channel channel, TopicFilter topics) {
        return channel.kind() == ChannelKind.STATE ? List.of() : activeKeysFor(reader, channel, topics);
    }

    /** Also retires a key that the reader came too late for, so that it can read the next. */
    Optional<Reason> refusalToRead(Key key, Standing reader, boolean heldInAnotherRun) {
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
    MessageCipher newCipher(Key key) {
        return new MessageCipher(key.id(), key.suite(), records.materialOf(key));
    }

    /** A key as it is now, whether or not the sweep has reached it. */
    Optional<Key> key(long id) {
        return records.key(id).flatMap(this::age);
    }

    Optional<Key> age(Key key) {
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

    void apply(Cause cause, List<Key> keys) {
        for (Key key : keys) {
            apply(cause, key);
        }
    }

    /** {@code key} must be as the store has it, or an earlier change in this turn would be undone. */
    void apply(Cause cause, Key key) {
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

    void hintHoldersOf(Key key) {
        aftermath.hint(key.writer(), key.id());
        for (String holder : records.holdersOf(key.id())) {
            aftermath.hint(holder, key.id());
        }
    }
}
