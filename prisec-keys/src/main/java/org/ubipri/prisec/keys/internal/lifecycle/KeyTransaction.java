package org.ubipri.prisec.keys.internal.lifecycle;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Reason;
import org.ubipri.prisec.keys.internal.access.SiteView;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.internal.store.AuditThrottle;
import org.ubipri.prisec.keys.spi.link.DeviceLimits;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.DeviceAccess;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.TopicRights;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords;
import org.ubipri.prisec.keys.spi.store.CountedListenerRecords.CountedListener;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Key.Cause;
import org.ubipri.prisec.keys.spi.store.Readership;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.spi.protocol.ChannelKind;
import org.ubipri.prisec.spi.topics.TopicFilter;

/** One transaction of the key service, at one instant and in one actor's name. Every change to a key passes here. */
public record KeyTransaction(
        SiteView site,
        long now,
        AgeClock ages,
        HoursClock hoursClock,
        String actor,
        PendingNotices notices,
        DeviceLimits limits,
        AuditThrottle throttle) {
    public Store.Transaction records() {
        return site.records();
    }

    public KeyTransaction by(String newActor) {
        return new KeyTransaction(site, now, ages, hoursClock, newActor, notices, limits, throttle);
    }

    /** In whole seconds, on the clock that all gateways share. */
    public int ageOf(Key key) {
        return (int) Math.min(Math.max(0, ages.now(records()) - key.ageStart()) / 1000, Integer.MAX_VALUE);
    }

    /** Adds a change by this actor to the audit trail. */
    public void audit(String code, @Nullable String device, @Nullable String channel, String detail) {
        record(Event.change(code, actor, device, channel, detail));
    }

    /** A change to a user is noted for each of their devices, so that one device's audit trail tells of it. */
    public void audit(String code, Subject subject, String detail) {
        List<String> devices = subject.kind() == Presence.Kind.GROUP ? List.of() : site.devicesOf(subject);
        if (devices.isEmpty()) {
            audit(code, null, null, detail);
        }
        devices.forEach(device -> audit(code, device, null, detail));
    }

    public void record(Event event) {
        records().record(event);
        notices.happened(event);
    }

    /** For an event that changed nothing, and so can come at any rate. */
    public void recordRepeatable(Event event) {
        records().requireWriting();
        if (throttle.admits(event, now)) {
            record(event);
        } else {
            notices.happenedUnwritten(event);
        }
    }

    public void recordRefusal(
            Reason reason, String device, @Nullable String channel, @Nullable Long keyId, String detail) {
        recordRepeatable(new Event(Event.Type.REFUSAL, reason.name(), actor, device, channel, keyId, null, detail));
    }

    /** For a device that may read. One whose hours have just begun may ask before the sweep has reached it. */
    public Readership readershipOf(Channel channel, DeviceAccess reader) {
        return records().readership(channel.id(), reader.id()).orElseGet(() -> beginReadership(channel, reader));
    }

    Readership beginReadership(Channel channel, DeviceAccess reader) {
        Readership readership = new Readership(
                channel.id(), reader.id(), records().nextKeyId(), Readership.NOT_LISTENING, reader.suites(), null);
        records().putReadership(readership);
        return readership;
    }

    void endReaderships(List<Channel> channels, DeviceAccess reader) {
        if (channels.isEmpty()) {
            return;
        }
        Set<String> ids = channels.stream().map(Channel::id).collect(Collectors.toSet());
        ids.forEach(id -> deleteReadership(id, reader.id()));
        List<Key> held = new ArrayList<>(records().activeKeysHeldBy(reader.id()));
        held.removeIf(key -> !ids.contains(key.channel().id()));
        apply(Cause.READER_LEFT, held);
    }

    void endReadership(Channel channel, DeviceAccess reader) {
        deleteReadership(channel.id(), reader.id());
        apply(Cause.READER_LEFT, records().activeKeysHeldBy(reader.id(), channel.id()));
    }

    private void deleteReadership(String channel, String device) {
        records().deleteReadership(channel, device);
        CountedListenerRecords counted = records().countedListeners();
        List<CountedListener> entries = counted.of(channel, device);
        if (!entries.isEmpty()) {
            counted.put(
                    channel,
                    device,
                    entries.stream().map(entry -> entry.leavingAt(now)).toList());
        }
    }

    /** The keys that a new listener may have come too late for. On state, only a key with one reader can be such. */
    public List<Key> keysToCheckOnListening(DeviceAccess reader, Channel channel, TopicFilter topics) {
        return channel.kind() == ChannelKind.STATE && !channel.topic().isAddressed()
                ? List.of()
                : site.activeKeysFor(reader, channel, topics);
    }

    /** Also retires a key that the reader came too late for, so that it can read the next. */
    public Optional<Reason> refusalToRead(Key key, DeviceAccess reader, boolean heldInAnotherRun) {
        Channel channel = records().channel(key.channel().id()).orElse(null);
        Optional<Reason> refusal = KeyRules.refusalToRead(key, channel, reader);
        if (channel == null || refusal.isPresent()) {
            return refusal;
        }
        if (KeyRules.admitsOnlyById(key, reader) && key.id() < records().nextKeyIdAtDeletionOf(reader.id())) {
            // The key was for an earlier device of that id.
            return Optional.of(Reason.DENIED);
        }
        Readership readership = readershipOf(channel, reader);
        Optional<Cause> late = KeyRules.causeToRekeyFor(key, channel, readership, heldInAnotherRun);
        late.ifPresent(cause -> apply(cause, key));
        return late.map(cause -> Reason.BEFORE_JOIN);
    }

    /** A key as it is now, whether or not the sweep has reached it. */
    public Optional<Key> key(long id) {
        Optional<Key> stored = records().key(id);
        if (!records().isReadOnly()) {
            return stored.flatMap(this::age);
        }
        stored.ifPresent(key ->
                requireExpired(level -> level.environment().equals(key.channel().environment())
                        || records()
                                .channel(key.channel().id())
                                .filter(current -> current.environment().equals(level.environment()))
                                .isPresent()));
        return stored.flatMap(key -> KeyRules.asOf(key, now));
    }

    public TopicRights rightsOf(String device) {
        requireExpired(level -> site.levels().entriesFor(Subject.device(device)).contains(level));
        return site.topicRightsOf(device);
    }

    /** A transaction that only reads has expired no level, so it must not answer from one that is over. */
    private void requireExpired(Predicate<Presence> matters) {
        if (records().presencesEndedBy(now).stream().anyMatch(matters)) {
            records().requireWriting();
        }
    }

    public Optional<Key> age(Key key) {
        Optional<Key> aged = KeyRules.asOf(key, now);
        if (aged.isPresent()) {
            by(Event.TIME).save(key, aged.get());
        } else {
            if (key.isActive()) {
                by(Event.TIME).announce(Event.Type.RETIREMENT, key);
            }
            records().deleteKey(key.id());
            record(Event.about(key, Event.Type.DESTRUCTION, Cause.AGE.name(), Event.TIME, key.writer()));
        }
        return aged;
    }

    /** Retires each of these active keys whose writer would now be given another suite, or a better proof. */
    public void reviewSuites(List<Key> keys) {
        apply(Cause.SELECTION_CHANGED, new SuiteChoice(site).outdated(keys));
    }

    public void apply(Cause cause, List<Key> keys) {
        for (Key key : keys) {
            apply(cause, key);
        }
    }

    /** {@code key} must be as the store has it, or an earlier change in this transaction would be undone. */
    public void apply(Cause cause, Key key) {
        save(key, KeyRules.after(cause, key, now));
    }

    private void save(Key before, Key after) {
        if (!after.equals(before)) {
            records().updateKey(after, KeyRules.leasesEndBy(after, now));
        }
        if (after.state() != before.state()) {
            announce(after.state() == Key.State.REVOKED ? Event.Type.REVOCATION : Event.Type.RETIREMENT, after);
        }
    }

    private void announce(Event.Type type, Key key) {
        record(Event.about(key, type, key.cause().name(), actor, key.writer()));
        notices.hintUsersOf(key, records());
    }
}
