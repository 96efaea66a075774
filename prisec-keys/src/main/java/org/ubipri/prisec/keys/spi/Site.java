package org.ubipri.prisec.keys.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.InvalidInputException;
import org.ubipri.prisec.access.AccessLevel;
import org.ubipri.prisec.keys.internal.access.SuiteChoice;
import org.ubipri.prisec.keys.internal.lifecycle.AccessChanges;
import org.ubipri.prisec.keys.internal.lifecycle.KeyTransaction;
import org.ubipri.prisec.keys.internal.lifecycle.Rekeying;
import org.ubipri.prisec.keys.spi.access.AccessReport;
import org.ubipri.prisec.keys.spi.access.PolicyEffect;
import org.ubipri.prisec.keys.spi.access.Rights;
import org.ubipri.prisec.keys.spi.link.Passwords;
import org.ubipri.prisec.keys.spi.site.Channel;
import org.ubipri.prisec.keys.spi.site.Device;
import org.ubipri.prisec.keys.spi.site.Environment;
import org.ubipri.prisec.keys.spi.site.LinkState;
import org.ubipri.prisec.keys.spi.site.Presence;
import org.ubipri.prisec.keys.spi.site.Presence.Subject;
import org.ubipri.prisec.keys.spi.site.Saved;
import org.ubipri.prisec.keys.spi.site.SiteException;
import org.ubipri.prisec.keys.spi.store.Event;
import org.ubipri.prisec.keys.spi.store.Key;
import org.ubipri.prisec.keys.spi.store.Orphans;
import org.ubipri.prisec.keys.spi.store.OscoreRecords;
import org.ubipri.prisec.keys.spi.store.SiteRecords.Calibrated;
import org.ubipri.prisec.keys.spi.store.SiteRecords.LinkSecrets;
import org.ubipri.prisec.keys.spi.store.Store;
import org.ubipri.prisec.selection.Calibration;
import org.ubipri.prisec.selection.Policy;
import org.ubipri.prisec.selection.Selector;
import org.ubipri.prisec.selection.spi.LinkSuite;
import org.ubipri.prisec.spi.crypto.KeyMaterial;
import org.ubipri.prisec.spi.protocol.DeviceSecrets;
import org.ubipri.prisec.spi.text.Fields;
import org.ubipri.prisec.spi.text.Json;
import org.ubipri.prisec.spi.topics.Ids;
import org.ubipri.prisec.suite.Suite;

/**
 * Administration within one transaction. Each change is audited, and keys follow it before it is committed. Repeating a
 * change does nothing; each {@code delete} returns whether there was anything to delete.
 */
public final class Site {
    private final Store.Transaction records;
    private KeyTransaction turn;
    private AccessChanges changes = new AccessChanges();
    private boolean gathering;

    Site(KeyTransaction turn) {
        this.turn = turn;
        this.records = turn.records();
    }

    /** For reading. A write made here would pass the rules by. */
    public Store.Transaction records() {
        return records;
    }

    /** The key service's clock, which stays and keys are timed by. */
    public long now() {
        return turn.now();
    }

    public Selector selector() {
        return turn.selector();
    }

    public AccessReport explain(String device, String topic) {
        return AccessReport.of(turn, turn.accessOf(requireDevice(device)), topic);
    }

    public Rights rights() {
        return new Rights(turn);
    }

    public List<PolicyEffect> preview(Policy policy) {
        return PolicyEffect.ofChanging(turn, turn.selectingWith(Selector.of(policy)));
    }

    /**
     * Has keys follow the {@code put} calls in {@code work} once, at its end. A right that is there before and after is
     * then never lost in between, which would revoke keys for good.
     */
    public void batch(Runnable work) {
        gathering = true;
        try {
            work.run();
        } finally {
            gathering = false;
        }
        follow();
    }

    /** How many events of this type the transaction has caused so far. */
    public long count(Event.Type type) {
        return turn.aftermath().count(type);
    }

    public Saved putPolicy(Policy policy) {
        if (policy.equals(records.policy().policy())) {
            return Saved.UNCHANGED;
        }
        records.savePolicy(policy, turn.actor());
        audit("POLICY_SAVED", null, null, "version " + records.policy().version());
        turn = turn.selectingWith(Selector.of(policy));
        changes.reselect(records.channels());
        followUnlessGathering();
        return Saved.UPDATED;
    }

    public Saved putCalibration(Calibrated subject, Calibration calibration) {
        if (!subject.isProfile()) {
            requireDevice(subject.id());
        }
        Saved saved = Saved.of(records.calibration(subject), calibration);
        if (saved != Saved.UNCHANGED) {
            records.putCalibration(subject, calibration);
            followCalibration("EVIDENCE_SAVED", subject);
        }
        return saved;
    }

    public boolean deleteCalibration(Calibrated subject) {
        boolean existed = records.calibration(subject).isPresent();
        if (existed) {
            records.deleteCalibration(subject);
            followCalibration("EVIDENCE_DELETED", subject);
        }
        return existed;
    }

    public Saved putEnvironment(Environment environment) {
        Fields.at("id", () -> Ids.check(environment.id()));
        Saved saved = Saved.of(records.environment(environment.id()), environment);
        if (saved != Saved.UNCHANGED) {
            records.putEnvironment(environment);
            audit("ENVIRONMENT_SAVED", null, null, environment.id() + " is " + environment.type());
            changes.reselect(channelsIn(environment.id()));
            followUnlessGathering();
        }
        return saved;
    }

    /** Everyone in it leaves. It must have no channels. */
    public boolean deleteEnvironment(String id) {
        if (records.environment(id).isEmpty()) {
            return false;
        }
        List<Channel> channels = channelsIn(id);
        if (!channels.isEmpty()) {
            throw new SiteException(
                    SiteException.Code.IN_USE,
                    "channel " + channels.get(0).id() + " is in environment " + id
                            + "; delete or move its channels first");
        }
        records.presencesIn(id).forEach(levels()::remove);
        records.deleteEnvironment(id);
        audit("ENVIRONMENT_DELETED", null, null, id);
        return true;
    }

    public Levels levels() {
        return new Levels(this);
    }

    /**
     * Someone has entered or changed level. With {@code ttlSeconds} the level lies over the standing one, or gives that
     * an end if it is the same and not BLOCKED. Without, it replaces both.
     */
    public Saved putLevel(String environment, Subject subject, AccessLevel level, @Nullable Long ttlSeconds) {
        return levels().put(environment, subject, level, ttlSeconds);
    }

    /** Both the timed and the standing one. */
    public boolean deleteLevel(String environment, Subject subject) {
        Optional<Presence> presence = presence(environment, subject);
        presence.ifPresent(levels()::remove);
        return presence.isPresent();
    }

    public Optional<Presence> presence(String environment, Subject subject) {
        return records.presencesOf(subject).stream()
                .filter(presence -> presence.environment().equals(environment))
                .findFirst();
    }

    public Saved putDevice(Device device) {
        Optional<Device> before = records.device(device.id());
        Saved saved = Saved.of(before, device);
        if (saved != Saved.UNCHANGED) {
            if (before.isPresent() && before.get().reportTopic() == null && device.reportTopic() != null) {
                // It may report from now on, and other gateways remember that it could not.
                turn.aftermath().rightsChanged(device.id());
            }
            audit("DEVICE_SAVED", device.id(), null, Json.write(device.toDocument()));
            changes.beforeChanging(Subject.device(device.id()), turn);
            records.putDevice(device);
            followUnlessGathering();
        }
        return saved;
    }

    /**
     * With its credentials, its own levels, its calibration, its places on channels' lists and the keys addressed to
     * it, so that a later device of that id inherits none. An entry that also names a user stays on its list.
     */
    public boolean deleteDevice(String id) {
        if (records.device(id).isEmpty()) {
            return false;
        }
        revokeCredentials(id);
        records.presencesOf(Subject.device(id)).forEach(levels()::remove);
        turn.apply(Key.Cause.READER_DELETED, DeviceRemoval.keysAddressedTo(id, records));
        if (!DeviceRemoval.isUser(id, records)) {
            DeviceRemoval.channelsListing(id, records).forEach(channel -> putChannel(channel.without(id)));
        }
        follow();
        records.noteDeletion(id, records.nextKeyId());
        records.deleteCalibration(new Calibrated(false, id));
        records.deleteDevice(id);
        turn.aftermath().deleted(Orphans.ofDevice(id, records.channels()));
        audit("DEVICE_DELETED", id, null, id);
        return true;
    }

    /** Earlier credentials are revoked. The password is not kept, so the result cannot be had again. */
    public DeviceSecrets issueCredentials(String id) {
        Suite suite =
                LinkSuite.choose(turn.selector().policy(), requireDevice(id).narrowedProfile());
        revokeLink(id);
        LinkState link = new LinkState(id, records.takeDeviceNumber(), suite, false);
        KeyMaterial upKey = KeyMaterial.random(suite.keyBits());
        KeyMaterial downKey = KeyMaterial.random(suite.keyBits());
        String password = Passwords.random();
        audit("CREDENTIALS_ISSUED", id, null, "number " + link.number() + " in " + suite);
        changes.beforeChanging(Subject.device(id), turn);
        records.addLink(link, new LinkSecrets(upKey, downKey, Passwords.hash(password)));
        follow();
        return new DeviceSecrets(id, link.number(), suite, upKey, downKey, password);
    }

    /** Its OSCORE context too, so that the device is shut out. */
    public boolean revokeCredentials(String id) {
        boolean hadContext = revokeOscore(id);
        return revokeLink(id) || hadContext;
    }

    /** In place of an earlier one. It gives rights as a link does. */
    public OscoreRecords.Keyed issueOscore(String id, Suite suite) {
        revokeOscore(requireDevice(id).id());
        OscoreRecords.Keyed keyed = OscoreRecords.Keyed.random(id, records.takeDeviceNumber(), suite);
        audit("OSCORE_ISSUED", id, null, "number " + keyed.context().number() + " in " + suite);
        changes.beforeChanging(Subject.device(id), turn);
        records.oscore().add(keyed);
        follow();
        return keyed;
    }

    public boolean revokeOscore(String id) {
        Optional<OscoreRecords.Context> context = records.oscore().of(id);
        context.ifPresent(ended -> endCredentials(
                "OSCORE_REVOKED", id, ended.number(), () -> records.oscore().delete(ended)));
        return context.isPresent();
    }

    public Saved putChannel(Channel channel) {
        if (records.environment(channel.environment()).isEmpty()) {
            throw new InvalidInputException(
                    "environment", "there is no environment " + channel.environment() + "; create it first");
        }
        Optional<Channel> before = records.channel(channel.id());
        Saved saved = Saved.of(before, channel);
        if (saved != Saved.UNCHANGED) {
            records.channels().forEach(other -> refuseOverlap(channel, other));
            records.putChannel(channel);
            audit("CHANNEL_SAVED", null, channel.id(), Json.write(channel.toDocument()));
            changes.channels.putIfAbsent(channel.id(), before);
            before.filter(old -> !old.topic().filter().equals(channel.topic().filter()))
                    .ifPresent(old -> turn.aftermath().deleted(Orphans.ofChange(old, channel)));
            followUnlessGathering();
        }
        return saved;
    }

    public boolean deleteChannel(String id) {
        Optional<Channel> channel = records.channel(id);
        if (channel.isPresent()) {
            audit("CHANNEL_DELETED", null, id, channel.get().topic().toString());
            follow();
            new Rekeying(turn).ofDeleting(channel.get());
            records.deleteChannel(id);
            turn.aftermath().deleted(Orphans.of(channel.get()));
        }
        return channel.isPresent();
    }

    /** Returns the key as it then is. */
    public Key retireKey(long id) {
        turn.apply(Key.Cause.BY_HAND, turn.key(id).orElseThrow(() -> SiteException.notFound("key", Long.toString(id))));
        return records.key(id).orElseThrow();
    }

    public Environment requireEnvironment(String id) {
        return records.environment(id).orElseThrow(() -> SiteException.notFound("environment", id));
    }

    public Device requireDevice(String id) {
        return records.device(id).orElseThrow(() -> SiteException.notFound("device", id));
    }

    /** Adds a change to the audit trail, as every change made here is. */
    public void audit(String code, @Nullable String device, @Nullable String channel, String detail) {
        turn.record(Event.change(code, turn.actor(), device, channel, detail));
    }

    void endStaysThatRanOut() {
        List<Presence> ended = records.presencesEndedBy(turn.now());
        if (!ended.isEmpty()) {
            // A device's level and its owner's may end at once, and the state in between is nobody's intent.
            batch(() -> ended.forEach(levels()::expire));
        }
    }

    /** A user's level is noted for each of their devices, so that one device's trail tells its whole story. */
    void changeLevel(String code, Subject subject, String detail, Runnable write) {
        List<String> devices = turn.devicesOf(subject);
        if (devices.isEmpty()) {
            audit(code, null, null, detail);
        }
        devices.forEach(device -> audit(code, device, null, detail));
        changes.beforeChanging(subject, turn);
        write.run();
        followUnlessGathering();
    }

    private boolean revokeLink(String id) {
        Optional<LinkState> link = records.linkOf(id);
        link.ifPresent(ended -> {
            endCredentials("CREDENTIALS_REVOKED", id, ended.number(), () -> records.deleteLink(ended));
            turn.aftermath().loggedOut(id);
        });
        return link.isPresent();
    }

    private void endCredentials(String code, String device, long number, Runnable delete) {
        audit(code, device, null, "number " + number);
        changes.beforeChanging(Subject.device(device), turn);
        changes.interrupted.add(device);
        delete.run();
        follow();
    }

    private void followCalibration(String code, Calibrated subject) {
        if (subject.isProfile()) {
            audit(code, null, null, "profile " + subject.id());
            changes.reselect(records.channels());
            follow();
        } else {
            audit(code, subject.id(), null, "device " + subject.id());
            new SuiteChoice(turn).review(records.activeKeysOf(subject.id()));
        }
    }

    private static void refuseOverlap(Channel channel, Channel other) {
        if (channel.overlaps(other)) {
            throw new SiteException(
                    SiteException.Code.OVERLAP,
                    "topic: " + channel.topic() + " overlaps " + other.topic() + " of channel " + other.id()
                            + "; a topic can be in one channel only, so narrow one of them");
        }
    }

    private List<Channel> channelsIn(String environment) {
        List<Channel> channels = new ArrayList<>(records.channels());
        channels.removeIf(channel -> !channel.environment().equals(environment));
        return channels;
    }

    private void followUnlessGathering() {
        if (!gathering) {
            follow();
        }
    }

    private void follow() {
        new Rekeying(turn).of(changes);
        changes = new AccessChanges();
    }
}
